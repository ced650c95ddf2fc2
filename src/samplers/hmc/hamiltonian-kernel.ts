import { InputError } from "../../input/errors";
import { checkStart, type GuardedContext, nameOf } from "../guard-target";
import type { Kernel, KernelState } from "../kernel";
import type { HamiltonianSettings } from "../options";
import { Leapfrog, PhasePoint } from "./leapfrog";
import { createMetric } from "./metric";
import { type LearnerState, MetricLearner } from "./metric-learner";
import { aimedAcceptance, freshTuning, searchStepSize, tune, type Tuning } from "./step-size";
import type { Extent, HamiltonianStats, Trajectory } from "./trajectory";

/** Until this share of warm-up is done, trajectories have at most 2^EARLY_DEPTH steps. */
const EARLY_SHARE = 0.1;
const EARLY_DEPTH = 6;
const ANY_DEPTH = 30;
/** Stumbles count after this share of warm-up, once a metric's step size has had some tuning. */
const SETTLED_SHARE = 0.3;
const SETTLED_UPDATES = 10;

interface HamiltonianState extends KernelState {
  started: boolean;
  adapting: boolean;
  stepSize: number;
  tuning: Tuning;
  stumbles: number;
  metric: LearnerState;
}

/** Hamiltonian Monte Carlo, assembled from a metric, an integrator, a trajectory and their tuning. */
export class HamiltonianKernel implements Kernel {
  readonly stats: HamiltonianStats = {
    divergent: 0,
    saturated: 0,
    treeDepth: 0,
    leapfrogs: 0,
    acceptance: NaN,
    energy: NaN,
    stepSize: NaN,
    logDensity: NaN,
  };
  private readonly current: PhasePoint;
  private readonly learner: MetricLearner;
  private readonly leapfrog: Leapfrog;
  private readonly extent: Extent = { turnLength: NaN, mostDepth: ANY_DEPTH };
  private tuning = freshTuning();
  private stumbles = 0;
  private started = false;
  private adapting = true;
  private stale = true;

  constructor(
    private readonly settings: HamiltonianSettings,
    private readonly trajectories: { warmup: Trajectory; sampling: Trajectory },
    private readonly context: GuardedContext,
  ) {
    const { target, position, warmup } = context;
    this.current = new PhasePoint(position);
    this.learner = new MetricLearner(settings.metric, target.dimension, warmup);
    this.leapfrog = new Leapfrog(target, createMetric(this.learner.shape));
    this.leapfrog.stepSize = settings.stepSize ?? 1;
  }

  step(): void {
    const { current, leapfrog, learner, trajectories, extent, stats } = this;
    const trajectory = this.adapting ? trajectories.warmup : trajectories.sampling;
    if (this.stale) this.evaluate();
    if (!this.started) {
      if (this.adapting) learner.start(current);
      this.adoptMetric();
      this.started = true;
    }
    const early = this.adapting && learner.window.isOpen && learner.window.progress < EARLY_SHARE;
    extent.mostDepth = early ? EARLY_DEPTH : ANY_DEPTH;
    extent.turnLength = this.tuning.turnLength;
    leapfrog.launch(current, this.context.rng);
    trajectory.run(current, leapfrog, extent);

    const { tally } = trajectory;
    stats.divergent = tally.divergent ? 1 : 0;
    stats.saturated = tally.saturated ? 1 : 0;
    stats.treeDepth = tally.depth;
    stats.leapfrogs = tally.leapfrogs;
    stats.acceptance = tally.acceptanceSum / tally.leapfrogs;
    stats.energy = current.energy;
    stats.stepSize = leapfrog.stepSize;
    stats.logDensity = current.logDensity;
    if (this.adapting) this.adapt(tally.stumbled);
  }

  refresh(): void {
    this.stale = true;
  }

  endWarmup(): void {
    if (this.settings.stepSize === undefined && this.tuning.updates > 0) {
      this.leapfrog.stepSize = Math.exp(this.tuning.meanLogStep);
    }
    this.adapting = false;
    this.learner.window.clear();
  }

  save(): HamiltonianState {
    const { started, adapting, tuning, stumbles, leapfrog, learner } = this;
    const { stepSize } = leapfrog;
    return { started, adapting, stepSize, tuning: { ...tuning }, stumbles, metric: learner.save() };
  }

  restore(state: KernelState): void {
    const { started, adapting, stepSize, tuning, stumbles, metric } = state as HamiltonianState;
    this.started = started;
    this.adapting = adapting;
    this.tuning = { ...tuning };
    this.stumbles = stumbles;
    this.learner.restore(metric);
    this.leapfrog.metric = createMetric(this.learner.shape);
    this.leapfrog.stepSize = stepSize;
    this.refresh();
  }

  private evaluate(): void {
    const { target } = this.context;
    const { position, gradient } = this.current;
    const logDensity = target.logDensityGradient!(position, gradient.fill(0));
    this.current.logDensity = checkStart(target, position, logDensity);
    for (let i = 0; i < gradient.length; i++) {
      if (Number.isFinite(gradient[i])) continue;
      throw new InputError(
        `the gradient for ${nameOf(target, i)} is ${gradient[i]} at ${target.describe(position)}`,
      );
    }
    this.stale = false;
  }

  private adapt(stumbled: boolean): void {
    const { stats, settings } = this;
    const { window, shape } = this.learner;
    const isSettled = window.progress > SETTLED_SHARE && this.tuning.updates > SETTLED_UPDATES;
    if (stumbled && isSettled) this.stumbles++;
    const aim = aimedAcceptance(
      settings.targetAcceptance,
      shape.factor || shape.axes ? this.stumbles : 0,
    );
    const tuned = tune(this.tuning, stats, aim);
    this.leapfrog.stepSize = settings.stepSize ?? tuned;
    if (this.learner.observe(this.current, stats)) this.adoptMetric();
  }

  private adoptMetric(): void {
    this.leapfrog.metric = createMetric(this.learner.shape);
    this.tuning = freshTuning();
    if (this.settings.stepSize !== undefined) return;
    searchStepSize(this.leapfrog, this.current, this.context.rng);
  }
}
