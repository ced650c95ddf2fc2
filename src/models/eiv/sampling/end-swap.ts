import { acceptsLog } from "../../../samplers/metropolis";
import { isClear, squaresOfY } from "../likelihood";
import type { WorkingPrior } from "../prior";
import { copyGroups, type EivState, emptyState } from "../state";
import type { SamplerParts } from "./group-moves";
import { RidgeProposal } from "./ridge-proposal";

/** The swap is used where the log density between the two ends dips by roughly more than this. */
const MIN_BARRIER = 2;
const MAX_TRIES = 96;

/**
 * With independent errors, groups that are alike give a mode at each end of their common ridge,
 * which small steps cannot cross. This move reflects slope and slopeSd to the other end, and draws
 * every group afresh there.
 *
 * It is multiple-try Metropolis: at each end, the mean weight of a group's proposals estimates its
 * marginal likelihood, and the move is exact because the present point counts as one of them.
 */
export class EndSwap {
  /** Sweeps between swaps, which keeps their cost in proportion to the sweeps'. */
  readonly period: number;
  private readonly tries: number;
  private readonly proposal: RidgeProposal;
  private readonly chosen: EivState;

  /** @param endProduct The slope at one end times the slope at the other. */
  private constructor(
    private readonly parts: SamplerParts,
    private readonly slopePrior: WorkingPrior,
    private readonly sdPrior: WorkingPrior,
    private readonly endProduct: number,
  ) {
    const count = parts.groups.length;
    this.tries = Math.min(MAX_TRIES, 16 + 2 * count);
    this.period = Math.ceil(this.tries / 8 + count / 8);
    this.proposal = new RidgeProposal(parts);
    this.chosen = emptyState(count);
  }

  static ifNeeded(
    parts: SamplerParts,
    slopePrior: WorkingPrior,
    sdPrior: WorkingPrior,
  ): EndSwap | undefined {
    const clear = parts.groups.filter(isClear);
    const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;
    const sd = (values: number[], centre: number): number =>
      Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
    const near = clear.map((sums) => Math.log(Math.abs(sums.fitted)));
    const far = clear.map((sums) => Math.log(squaresOfY(sums) / Math.abs(sums.sxx * sums.fitted)));
    const [nearEnd, farEnd] = [mean(near), mean(far)];
    // A group's density has a pole at each end, blurred by how far the groups' ends scatter.
    const scatter = Math.sqrt(sd(near, nearEnd) * sd(far, farEnd));
    const barrier = 0.5 * clear.length * Math.log((farEnd - nearEnd) / (4 * scatter));
    if (!(clear.length > 1 && barrier > MIN_BARRIER)) return undefined;
    return new EndSwap(parts, slopePrior, sdPrior, Math.exp(nearEnd + farEnd));
  }

  update(): void {
    const { state, rng } = this.parts;
    const { slope, slopeSd } = state;
    // (slope, slopeSd) -> stretch (slope, slopeSd) is its own inverse, with Jacobian stretch^2.
    const stretch = this.endProduct / (slope * slope);
    const present = this.logMarginal(slope, slopeSd, true);
    const swapped = this.logMarginal(stretch * slope, stretch * slopeSd, false);
    if (!acceptsLog(swapped - present + 2 * Math.log(stretch), rng)) return;
    state.slope *= stretch;
    state.slopeSd *= stretch;
    copyGroups(this.chosen, state);
  }

  /** Estimates the log posterior of the hierarchy, and away from home picks a point for each group. */
  private logMarginal(slope: number, slopeSd: number, isHome: boolean): number {
    const { proposal } = this;
    const { groups, law, rng } = this.parts;
    law.mean = slope;
    law.sd = slopeSd;
    let sum = this.slopePrior.logDensity(slope) + this.sdPrior.logDensity(slopeSd);
    for (let g = 0; g < groups.length && sum > -Infinity; g++) {
      proposal.aim(g, false);
      // The weights add up to total exp(largest).
      let largest = -Infinity;
      let total = 0;
      for (let i = 0; i < this.tries; i++) {
        if (isHome && i === 0) proposal.load();
        else if (!proposal.draw()) continue;
        const logWeight = Math.log(proposal.factor) + proposal.exponent;
        if (!(logWeight > -Infinity)) continue;
        if (logWeight > largest) {
          total *= Math.exp(largest - logWeight);
          largest = logWeight;
        }
        const weight = Math.exp(logWeight - largest);
        total += weight;
        if (!isHome && rng.uniform() * total < weight) proposal.store(this.chosen);
      }
      sum += largest + Math.log(total / slopeSd);
    }
    return sum;
  }
}
