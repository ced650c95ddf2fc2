# Rscript loo.R FILE DRAWS: PSIS-LOO of a matrix of doubles with a row for each draw, on one core.
# Prints the CPU seconds, elpd, its standard error, p_loo and the largest Pareto k.
arguments <- commandArgs(trailingOnly = TRUE)
values <- readBin(arguments[1], "double", n = file.size(arguments[1]) / 8)
logLik <- matrix(values, nrow = as.integer(arguments[2]), byrow = TRUE)
rm(values)
invisible(loadNamespace("loo"))
times <- system.time(score <- suppressWarnings(loo::loo(logLik, r_eff = 1, cores = 1)))
figures <- c(
  times[["user.self"]] + times[["sys.self"]],
  score$estimates["elpd_loo", ],
  score$estimates["p_loo", "Estimate"],
  max(score$diagnostics$pareto_k)
)
cat(sprintf("%.17g", figures))
