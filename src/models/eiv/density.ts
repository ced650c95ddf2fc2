import { logistic, logit } from "../../numeric/log-scale";
import type { Target } from "../../samplers/kernel";
import { cellsGradient } from "./cells";
import { groupLogLikelihood, sumsGradient } from "./likelihood";
import type { EivModel, ErrorForm } from "./model";
import { WorkingPrior } from "./prior";
import { type EivState, emptyState, scaleOf } from "./state";

/** One parameter's map from the whole line onto the support of its prior. */
export class Coordinate {
  /** At the last point weighed: the parameter, and its derivative by the coordinate. */
  value = NaN;
  rate = NaN;
  /** The derivative of log |rate|. */
  private bend = NaN;

  constructor(readonly prior: WorkingPrior) {}

  /** Moves to `free`, and returns the log prior density there, with the Jacobian. */
  weigh(free: number): number {
    const { lower, upper } = this.prior;
    let logRate = 0;
    if (lower > -Infinity && upper < Infinity) {
      const share = logistic(free);
      this.value = lower + (upper - lower) * share;
      this.rate = (upper - lower) * share * logistic(-free);
      this.bend = 1 - 2 * share;
      logRate = Math.log(this.rate);
    } else if (lower > -Infinity || upper < Infinity) {
      this.rate = lower > -Infinity ? Math.exp(free) : -Math.exp(free);
      this.value = (lower > -Infinity ? lower : upper) + this.rate;
      this.bend = 1;
      logRate = free;
    } else {
      this.value = free;
      this.rate = 1;
      this.bend = 0;
    }
    return this.prior.logDensity(this.value) + logRate;
  }

  /** The derivative of what `weigh` returned. */
  derivative(): number {
    return this.prior.derivative(this.value) * this.rate + this.bend;
  }

  free(value: number): number {
    const { lower, upper } = this.prior;
    if (lower > -Infinity && upper < Infinity) return logit((value - lower) / (upper - lower));
    if (lower > -Infinity) return Math.log(value - lower);
    return upper < Infinity ? Math.log(upper - value) : value;
  }
}

/**
 * The posterior for one form of the errors, as a flat target. It is non-centred, as in the paper:
 * the coordinates are slope, slopeSd, each group's z = (groupSlope - slope) / slopeSd, and then
 * each scale for all groups. With one group, slopeSd and z are absent.
 */
export class EivDensity {
  readonly target: Required<Target>;
  private readonly slope: Coordinate;
  private readonly slopeSd?: Coordinate;
  private readonly scales: Coordinate[];
  private readonly firstScale: number;
  private readonly state: EivState;

  constructor(
    model: EivModel,
    private readonly form: ErrorForm,
  ) {
    const { slopePrior, slopeSdPrior } = model;
    const { groups } = form;
    this.slope = new Coordinate(new WorkingPrior(slopePrior, false));
    this.slopeSd = slopeSdPrior && new Coordinate(new WorkingPrior(slopeSdPrior, true));
    this.scales = form.scales.map((scale) => new Coordinate(new WorkingPrior(scale.prior, true)));
    this.state = emptyState(groups.length);
    const byGroup = (name: string): string[] => groups.map((_, g) => `${name}[${g}]`);
    const shared = slopeSdPrior ? ["slope", "slopeSd", ...byGroup("z")] : ["slope"];
    const names = [...shared, ...form.scales.flatMap((scale) => byGroup(scale.name))];
    this.firstScale = shared.length;
    this.target = {
      dimension: names.length,
      names,
      transformed: names.map((name) => !name.startsWith("z[")),
      logDensity: (position) => this.evaluate(position),
      logDensityGradient: (position, gradient) => this.evaluate(position, gradient),
    };
  }

  /** The point that a position stands for. It is overwritten by the next call, or evaluation. */
  stateAt(position: Float64Array): EivState {
    this.evaluate(position);
    return this.state;
  }

  positionOf(state: EivState): Float64Array {
    const count = state.groupSlope.length;
    const position = new Float64Array(this.target.dimension);
    position[0] = this.slope.free(state.slope);
    if (this.slopeSd) {
      position[1] = this.slopeSd.free(state.slopeSd);
      state.groupSlope.forEach(
        (slope, g) => (position[2 + g] = (slope - state.slope) / state.slopeSd),
      );
    }
    this.form.scales.forEach((scale, k) => {
      for (let g = 0; g < count; g++) {
        position[this.firstScale + k * count + g] = this.scales[k].free(scaleOf(scale, state, g));
      }
    });
    return position;
  }

  private evaluate(position: Float64Array, gradient?: Float64Array): number {
    const { slope, slopeSd, state } = this;
    let sum = slope.weigh(position[0]) + (slopeSd?.weigh(position[1]) ?? 0);
    state.slope = slope.value;
    state.slopeSd = slopeSd?.value ?? 0;
    if (gradient) {
      gradient[0] = slope.derivative();
      if (slopeSd) gradient[1] = slopeSd.derivative();
    }
    for (let g = 0; g < state.groupSlope.length; g++) {
      sum += this.weighGroup(g, position);
      if (gradient) this.differentiateGroup(g, position, gradient);
    }
    return sum;
  }

  private weighGroup(g: number, position: Float64Array): number {
    const { state, form, scales } = this;
    const { groups } = form;
    const z = this.slopeSd ? position[2 + g] : 0;
    let sum = -0.5 * z * z;
    let varTrue = 0;
    let varX = form.knownX;
    let varY = form.knownY;
    for (let k = 0; k < scales.length; k++) {
      sum += scales[k].weigh(position[this.firstScale + k * groups.length + g]);
      const variance = scales[k].value * scales[k].value;
      varTrue += form.scales[k].inTrue * variance;
      varX += form.scales[k].inX * variance;
      varY += form.scales[k].inY * variance;
    }
    state.groupSlope[g] = state.slope + state.slopeSd * z;
    state.varTrue[g] = varTrue;
    state.varX[g] = varX;
    state.varY[g] = varY;
    return sum + groupLogLikelihood(groups[g], state.groupSlope[g], varTrue, varX, varY);
  }

  /** The chain rule, for the group just weighed. */
  private differentiateGroup(g: number, position: Float64Array, gradient: Float64Array): void {
    const { state, form, scales, slopeSd } = this;
    const { groups } = form;
    const group = groups[g];
    const at = [state.groupSlope[g], state.varTrue[g], state.varX[g], state.varY[g]] as const;
    const [bySlope, byVarTrue, byVarX, byVarY] = group.known
      ? cellsGradient(group.known.cells, ...at)
      : sumsGradient(group, ...at);

    gradient[0] += bySlope * this.slope.rate;
    if (slopeSd) {
      gradient[1] += bySlope * position[2 + g] * slopeSd.rate;
      gradient[2 + g] = bySlope * state.slopeSd - position[2 + g];
    }
    for (let k = 0; k < scales.length; k++) {
      const { inTrue, inX, inY } = form.scales[k];
      const byVariance = inTrue * byVarTrue + inX * byVarX + inY * byVarY;
      gradient[this.firstScale + k * groups.length + g] =
        2 * byVariance * scales[k].value * scales[k].rate + scales[k].derivative();
    }
  }
}
