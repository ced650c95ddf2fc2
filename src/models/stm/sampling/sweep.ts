import type { Rng } from "../../../random/rng";
import type { Kernel, KernelState } from "../../../samplers/kernel";
import type { StmModel, StmState } from "../model";
import type { Summarizer } from "../tables/profile";
import { FieldUpdate } from "./fields";
import { NeighbourPrior } from "./neighbour-prior";
import { RandomWalk } from "./random-walk";

/** A kernel that updates each location in turn, and then each field's phi and nu. */
export abstract class Sweep implements Kernel {
  /** The share of locations whose lambda moved. */
  readonly stats = { acceptance: 0 };

  protected readonly prior: NeighbourPrior;
  protected readonly walk: RandomWalk;
  /** b and R of each location at its current lambda, and of one location at a proposed lambda. */
  protected readonly summaries: Float64Array;
  protected readonly proposal: Float64Array;
  /** beta - b at the location in hand, and G times that. */
  protected readonly deviation: Float64Array;
  protected readonly weighted: Float64Array;
  protected sweeps = 0;
  protected isAdapting = true;
  private readonly fields: FieldUpdate;
  private isFresh = false;

  constructor(
    protected readonly model: StmModel,
    protected readonly state: StmState,
    protected readonly rng: Rng,
    protected readonly summarizer: Summarizer,
  ) {
    const { size, p } = model;
    this.prior = new NeighbourPrior(model, state);
    this.walk = new RandomWalk(model.tables.width, rng);
    this.fields = new FieldUpdate(model, state, rng);
    this.summaries = new Float64Array(size * (p + 1));
    this.proposal = new Float64Array(p + 1);
    this.deviation = new Float64Array(p);
    this.weighted = new Float64Array(p);
  }

  /** Updates location d, whose prior is ready. Returns whether its lambda moved. */
  protected abstract updateLocation(d: number): boolean;

  step(): void {
    const { model, prior, summarizer, summaries } = this;
    const { size, p } = model;
    for (let d = 0; !this.isFresh && d < size; d++) {
      summarizer.summarize(d, this.state.lambda[d], summaries, d * (p + 1));
    }
    this.isFresh = true;

    let moved = 0;
    prior.beginSweep();
    for (let d = 0; d < size; d++) {
      prior.visit(d);
      if (this.updateLocation(d)) moved++;
      prior.settle(d);
    }
    this.fields.update(prior);
    this.stats.acceptance = moved / size;
    this.sweeps++;
  }

  /** Sets `weighted` to G `deviation`, and returns `deviation`' G `deviation`. */
  protected weigh(d: number): number {
    const { deviation, weighted } = this;
    const { p, grams, gramStart } = this.model;
    let square = 0;
    for (let i = 0, at = gramStart[d]; i < p; i++) {
      let sum = 0;
      for (let k = 0; k < p; k++) sum += grams[at++] * deviation[k];
      weighted[i] = sum;
      square += sum * deviation[i];
    }
    return square;
  }

  /** Draws tau, given that `deviation` is up to date. */
  protected drawTau(d: number): void {
    const { p, count, tauShape } = this.model;
    const squares = this.summaries[d * (p + 1) + p] + this.weigh(d);
    this.state.tau[d] = (2 * this.rng.gamma(tauShape + count[d] / 2)) / squares;
  }

  /** Makes the proposed lambda the current one. */
  protected accept(d: number, lambda: number): void {
    const { summaries, proposal } = this;
    this.state.lambda[d] = lambda;
    for (let k = 0, at = d * proposal.length; k < proposal.length; k++)
      summaries[at++] = proposal[k];
  }

  refresh(): void {
    this.isFresh = false;
  }

  endWarmup(): void {
    this.isAdapting = false;
  }

  save(): KernelState {
    return { sweeps: this.sweeps, isAdapting: this.isAdapting, steps: this.walk.steps.slice() };
  }

  restore(saved: KernelState): void {
    this.sweeps = saved.sweeps as number;
    this.isAdapting = saved.isAdapting as boolean;
    this.walk.steps.set(saved.steps as Float32Array);
    this.refresh();
  }
}
