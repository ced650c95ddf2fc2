// Every family of distributions of one number, and nothing else: this module is their table.
export { bernoulli } from "./bernoulli";
export { beta } from "./beta";
export { binomial } from "./binomial";
export { cauchy } from "./cauchy";
export { exponential } from "./exponential";
export { gamma } from "./gamma";
export { halfCauchy } from "./half-cauchy";
export { halfNormal } from "./half-normal";
export { inverseGamma } from "./inverse-gamma";
export { laplace } from "./laplace";
export { logNormal } from "./log-normal";
export { negativeBinomial } from "./negative-binomial";
export { normal } from "./normal";
export { poisson } from "./poisson";
export { studentT } from "./student-t";
export { uniform } from "./uniform";
export { weibull } from "./weibull";
