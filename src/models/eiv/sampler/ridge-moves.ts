import { type GroupMoves, isExtreme, type SamplerParts } from "./group-moves";
import { RidgeProposal } from "./ridge-proposal";

const PROPOSALS = 2;

/** With independent errors, a slope is carried along its ridge, where the likelihood is level. */
export class RidgeMoves implements GroupMoves {
  private readonly proposal: RidgeProposal;

  constructor(private readonly parts: SamplerParts) {
    this.proposal = new RidgeProposal(parts);
  }

  update(g: number, thorough: boolean): boolean {
    const { proposal } = this;
    proposal.aim(g, thorough);
    proposal.load();
    let present = proposal.logWeight();
    let accepted = false;
    for (let i = 0; i < PROPOSALS; i++) {
      if (!proposal.draw()) continue;
      const proposed = proposal.logWeight();
      if (!(proposed >= present || this.parts.rng.uniform() < Math.exp(proposed - present)))
        continue;
      proposal.store();
      present = proposed;
      accepted = true;
    }
    return accepted;
  }

  /** The priors over |slope| sigmaTrue sigmaX sigmaY, where slope sigmaTrue^2 is held. */
  logDensityCarried(
    listed: Int32Array,
    count: number,
    direction: Float64Array,
    step: number,
  ): number {
    const { state, priors } = this.parts;
    const truePrior = priors[0];
    const xPrior = priors[1];
    const yPrior = priors[2];
    let sum = 0;
    let product = 1;
    for (let i = 0; i < count; i++) {
      const g = listed[i];
      const change = step * direction[g];
      const slope = state.groupSlope[g];
      const share = state.varTrue[g] / (slope + change);
      const varTrue = share * slope;
      const varX = state.varX[g] + share * change;
      const varY = state.varY[g] - slope * state.varTrue[g] * change;
      if (!(varTrue > 0 && varX > 0 && varY > 0)) return -Infinity;
      const divisor = truePrior.divisor(varTrue) * xPrior.divisor(varX) * yPrior.divisor(varY);
      sum += truePrior.logRest(varTrue) + xPrior.logRest(varX) + yPrior.logRest(varY);
      product *= Math.abs(slope + change) * varX * varY * divisor * divisor;
      if (isExtreme(product)) {
        sum -= 0.5 * Math.log(product);
        product = 1;
      }
    }
    return sum - 0.5 * Math.log(product);
  }

  carry(g: number, change: number): void {
    const { groupSlope, varTrue, varX, varY } = this.parts.state;
    const share = varTrue[g] / (groupSlope[g] + change);
    varX[g] += share * change;
    varY[g] -= groupSlope[g] * varTrue[g] * change;
    varTrue[g] = share * groupSlope[g];
    groupSlope[g] += change;
  }
}
