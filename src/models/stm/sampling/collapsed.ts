import type { Rng } from "../../../random/rng";
import type { KernelState } from "../../../samplers/kernel";
import { acceptsLog } from "../../../samplers/metropolis";
import type { StmModel, StmState } from "../model";
import { TableReader } from "../tables/tables";
import { type Conditional, GeneralConditional } from "./conditional";
import { MAX_UNROLLED } from "./neighbour-prior";
import { Rescaling } from "./rescale";
import { Sweep } from "./sweep";
import { UnrolledConditional } from "./unrolled-conditional";

/**
 * The collapsed sampler. At each location it updates lambda with beta integrated out, then all of
 * beta, then tau; it reads the tables and never the data. lambda's posterior is mostly close to its
 * likelihood, so most sweeps propose from a normal curve over that, and the rest walk.
 */
export class CollapsedSweep extends Sweep {
  private readonly rescaling: Rescaling;
  private readonly conditional: Conditional;
  /** The sd of the new noise in each over-relaxed draw. */
  private readonly innovation: Float64Array;
  private isWalking = false;

  constructor(model: StmModel, state: StmState, rng: Rng) {
    super(model, state, rng, new TableReader(model));
    const sources = { model, state, prior: this.prior, summaries: this.summaries };
    this.conditional =
      model.p <= MAX_UNROLLED && !model.tuning.movesTau
        ? new UnrolledConditional(sources)
        : new GeneralConditional(sources);
    this.rescaling = new Rescaling(model, state, rng);
    this.innovation = new Float64Array(model.p);
  }

  override step(): void {
    const { rescaling, model } = this;
    const period = model.tuning.walkPeriod;
    this.isWalking = this.sweeps % period === 0;
    this.walk.beginSweep(this.sweeps / period, this.isAdapting);
    rescaling.relaxation.forEach((rho, k) => (this.innovation[k] = Math.sqrt(1 - rho * rho)));
    super.step();
    // The guides follow the chain after 1, 3, 9, 27... sweeps.
    const isDue = 3 ** Math.round(Math.log(this.sweeps) / Math.log(3)) === this.sweeps;
    if (this.sweeps === 1 || (this.isAdapting && isDue)) rescaling.adapt();
    for (let k = 0; k < model.p; k++) rescaling.update(k);
  }

  protected updateLocation(d: number): boolean {
    const { model, summaries, deviation, weighted, conditional, innovation, rng } = this;
    const { size, p } = model;
    const { beta, tau } = this.state;
    const { relaxation, scores } = this.rescaling;
    const at = d * (p + 1);

    const conflict = conditional.enter(d);
    const moved = model.fixedLambda === undefined && this.moveLambda(d, conflict);
    // Over-relaxation: r -> rho r + sqrt(1 - rho^2) noise keeps the residual r standard normal, and
    // with rho below 0 smooth changes cross the field in fewer sweeps.
    for (let k = 0; k < p; k++) deviation[k] = innovation[k] * rng.normal();
    conditional.leave(moved, relaxation, deviation);
    this.drawTau(d);
    for (let k = 0; k < p; k++) {
      beta[d * p + k] = summaries[at + k] + deviation[k];
      scores[k * size + d] = -tau[d] * weighted[k];
    }
    return moved;
  }

  /**
   * A Metropolis-Hastings step. With beta integrated out (see `Conditional`), the density of lambda
   * and log tau is tau^(n / 2 + shape) exp(n lambda tilt) det(P)^(-1 / 2) exp(-(tau R + conflict) / 2).
   * log tau moves by -2 tilt times the change in lambda, a shear whose Jacobian is 1. Then
   * tau^(n / 2) exp(n lambda tilt) stays as it is, and of those factors only tau^shape is left.
   */
  private moveLambda(d: number, conflict: number): boolean {
    const { model, proposal, rng, isWalking } = this;
    const { p, lambdaRange } = model;
    const current = this.state.lambda[d];
    const tau = this.state.tau[d];
    let lambda: number;
    let logRatio = 0;
    if (isWalking) lambda = this.walk.propose(d, current);
    else {
      const peak = model.tables.peak[d];
      const width = model.tables.width[d];
      let score: number;
      do lambda = peak + width * (score = rng.normal());
      while (lambda < lambdaRange[0] || lambda > lambdaRange[1]);
      const currentScore = (current - peak) / width;
      logRatio = (score * score - currentScore * currentScore) / 2;
    }

    let moved = false;
    if (lambda >= lambdaRange[0] && lambda <= lambdaRange[1]) {
      this.summarizer.summarize(d, lambda, proposal, 0);
      let newTau = tau;
      if (model.tuning.movesTau) {
        const logChange = 2 * (current - lambda) * model.tilt[d];
        newTau *= Math.exp(logChange);
        logRatio += model.tauShape * logChange;
      }
      const before = tau * this.summaries[d * (p + 1) + p] + conflict;
      const after = newTau * proposal[p] + this.conditional.propose(proposal, newTau);
      moved = acceptsLog(logRatio + (before - after) / 2, rng);
    }
    if (moved) this.accept(d, lambda);
    if (isWalking) this.walk.learn(d, moved);
    return moved;
  }

  override save(): KernelState {
    const { guides, relaxation } = this.rescaling;
    return {
      ...super.save(),
      guides: guides.map((guide) => guide.slice()),
      relaxation: relaxation.slice(),
    };
  }

  override restore(saved: KernelState): void {
    const { rescaling } = this;
    super.restore(saved);
    (saved.guides as Float64Array[]).forEach((guide, k) => rescaling.guides[k].set(guide));
    rescaling.relaxation.set(saved.relaxation as Float64Array);
    rescaling.refresh();
  }
}
