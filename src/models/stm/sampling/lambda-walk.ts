import type { Rng } from "../../../random/rng";
import type { StmModel } from "../model";

/** The best acceptance rate of a random walk in one dimension. */
const TARGET_ACCEPTANCE = 0.44;

/** Random-walk proposals of lambda, with a step for each location that adapts during warm-up. */
export class LambdaWalk {
  /** Saved with the chain. */
  readonly steps: Float32Array;
  private growth = 1;
  private shrinkage = 1;

  constructor(
    { tables }: StmModel,
    private readonly rng: Rng,
  ) {
    this.steps = new Float32Array(tables.width.length).map((_, d) => 2.4 * tables.width[d]);
  }

  /** Sets how fast steps adapt, from the number of sweeps that have walked. */
  beginSweep(walks: number, isAdapting: boolean): void {
    const gain = isAdapting ? 2 / (walks + 4) ** 0.6 : 0;
    this.growth = Math.exp(gain * (1 - TARGET_ACCEPTANCE));
    this.shrinkage = Math.exp(-gain * TARGET_ACCEPTANCE);
  }

  propose(d: number, lambda: number): number {
    return lambda + this.steps[d] * this.rng.normal();
  }

  learn(d: number, wasAccepted: boolean): void {
    this.steps[d] *= wasAccepted ? this.growth : this.shrinkage;
  }
}

/** The Metropolis test. NaN is refused, and 1 + x <= exp(x) spares most exponentials. */
export function accepts(logRatio: number, rng: Rng): boolean {
  if (logRatio >= 0) return true;
  const u = rng.uniform();
  return u < 1 + logRatio || u < Math.exp(logRatio);
}
