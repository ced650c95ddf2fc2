// R-hat, both ESS values and MCSE, called one after the other, against sorting the same draws.
import { createRng, essBulk, essTail, mcseMean, rhat, summarize } from "ergodic";
import { cpuTime, median, round, verdict } from "./support/measure.mjs";

const CHAINS = 4;
const ROUNDS = 7;
/** Each round works through this many draws, in as many different parameters as that takes. */
const DRAWS_A_ROUND = 400_000;

/** AR(1) chains. With `repeats`, that share of draws repeat the last, as Metropolis draws do. */
function simulate(rng, draws, { correlation, repeats = 0 }) {
  return Array.from({ length: CHAINS }, () => {
    let x = rng.normal();
    return Float64Array.from({ length: draws }, () => {
      if (rng.uniform() < repeats) return x;
      return (x = correlation * x + Math.sqrt(1 - correlation ** 2) * rng.normal());
    });
  });
}

const KINDS = {
  "well mixed": { correlation: 0 },
  "correlation 0.8": { correlation: 0.8 },
  "sticky, 0.99": { correlation: 0.99 },
  "75% repeats": { correlation: 0.7, repeats: 0.75 },
};

const rows = [];
for (const draws of [1000, 5000, 100_000]) {
  for (const [kind, process] of Object.entries(KINDS)) {
    const rng = createRng(1);
    const count = DRAWS_A_ROUND / (CHAINS * draws);
    const parameters = Array.from({ length: count }, () => simulate(rng, draws, process));
    const pooled = parameters.map((chains) => Float64Array.from(chains.flatMap((c) => [...c])));
    const scratch = new Float64Array(CHAINS * draws);
    const jobs = {
      sorts() {
        // Each pass visits every parameter, so that no sort repeats the one before it.
        for (let pass = 0; pass < 4; pass++) {
          for (const values of pooled) {
            scratch.set(values);
            scratch.sort();
          }
        }
      },
      separate: () => parameters.map((c) => [rhat(c), essBulk(c), essTail(c), mcseMean(c)]),
      together: () => summarize(parameters),
    };
    const times = { sorts: [], separate: [], together: [] };
    for (let i = 0; i < ROUNDS; i++) {
      for (const [name, job] of Object.entries(jobs))
        times[name].push((await cpuTime(job)).seconds);
    }
    const ratio = (name) => median(times[name].map((seconds, i) => seconds / times.sorts[i]));
    rows.push({
      draws: `${CHAINS} x ${draws}`,
      chains: kind,
      "4 sorts, ms": round((1000 * median(times.sorts)) / count),
      "4 diagnostics, ms": round((1000 * median(times.separate)) / count),
      ratio: round(ratio("separate")),
      "under 2": verdict(ratio("separate") < 2),
      "summarize, ratio": round(ratio("together")),
    });
  }
}
console.log("rhat, essBulk, essTail and mcseMean of one parameter, in CPU time");
console.table(rows);
