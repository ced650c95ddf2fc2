import { gamma } from "ergodic";
import { round, verdict } from "./measure.mjs";

const BINS = 10;

/** The ranks of true values among their posterior draws, which are uniform if a sampler is right. */
export class Ranks {
  #counts = new Map();

  /** @param thin Only one draw in so many counts, so that they are nearly independent. */
  constructor(thin) {
    this.thin = thin;
  }

  add(name, [chain], value) {
    const kept = chain.filter((_, i) => i % this.thin === 0);
    const rank = kept.filter((draw) => draw < value).length;
    if (!this.#counts.has(name)) this.#counts.set(name, new Array(BINS).fill(0));
    this.#counts.get(name)[Math.floor((rank * BINS) / (kept.length + 1))]++;
  }

  /** A row for a table, from each parameter's chi-square test of uniform ranks. */
  summary() {
    const chiSquare = gamma({ shape: (BINS - 1) / 2, rate: 0.5 });
    const tests = Array.from(this.#counts, ([name, bins]) => {
      const total = bins.reduce((a, b) => a + b);
      return {
        name,
        p: chiSquare.sf(bins.reduce((sum, n) => sum + (n * n * BINS) / total, -total)),
      };
    }).sort((a, b) => a.p - b.p);
    const corrected = Math.min(1, tests[0].p * tests.length);
    return {
      parameters: tests.length,
      "least uniform": tests[0].name,
      p: round(tests[0].p),
      "after Bonferroni": round(corrected),
      "above 0.01": verdict(corrected > 0.01),
    };
  }
}
