import type { Target } from "../../../samplers/kernel";
import { Coordinate } from "../density";
import type { WorkingPrior } from "../prior";
import { emptyJointState, type JointState } from "./model";
import type { JointPosterior } from "./posterior";

/** A parameter that has a prior of its own, and its place in the state. */
interface Entry {
  field: keyof JointState;
  index: number;
  coordinate: Coordinate;
}

/**
 * The joint posterior as a flat target, for general samplers. The parameters with priors of their
 * own come first, and then z = (groupSlope - slope) / slopeSd for each method in each group.
 */
export class JointDensity {
  readonly target: Required<Target>;
  private readonly entries: Entry[] = [];
  private readonly members: { method: number; channel: number }[] = [];
  private readonly state: JointState;
  private readonly derivatives: JointState;

  constructor(private readonly posterior: JointPosterior) {
    const { model } = posterior;
    const add = (field: keyof JointState, index: number, prior: WorkingPrior): void => {
      this.entries.push({ field, index, coordinate: new Coordinate(prior) });
    };
    posterior.methods.forEach(({ slope, slopeSd }, method) => {
      const { groups } = model.methods[method];
      if (!slopeSd) return add("channelSlope", groups[0].channel, slope);
      add("slope", method, slope);
      add("slopeSd", method, slopeSd);
      for (const { channel } of groups) this.members.push({ method, channel });
    });
    model.groups.forEach((_, g) => add("sigmaTrue", g, posterior.sigmaTrue));
    posterior.noise.forEach((prior, channel) => add("noise", channel, prior));
    this.state = emptyJointState(model);
    this.derivatives = emptyJointState(model);
    const names = [
      ...this.entries.map(({ field, index }) => `${field}[${index}]`),
      ...this.members.map(({ channel }) => `z[${channel}]`),
    ];
    this.target = {
      dimension: names.length,
      names,
      transformed: names.map((_, i) => i < this.entries.length),
      logDensity: (position) => this.evaluate(position),
      logDensityGradient: (position, gradient) => this.evaluate(position, gradient),
    };
  }

  /** The point that a position stands for. It is overwritten by the next call, or evaluation. */
  stateAt(position: Float64Array): JointState {
    this.evaluate(position);
    return this.state;
  }

  positionOf(state: JointState): Float64Array {
    return Float64Array.from([
      ...this.entries.map(({ field, index, coordinate }) => coordinate.free(state[field][index])),
      ...this.members.map(
        ({ method, channel }) =>
          (state.channelSlope[channel] - state.slope[method]) / state.slopeSd[method],
      ),
    ]);
  }

  private evaluate(position: Float64Array, gradient?: Float64Array): number {
    const { entries, members, state, derivatives, posterior } = this;
    const first = entries.length;
    let sum = 0;
    entries.forEach(({ field, index, coordinate }, i) => {
      sum += coordinate.weigh(position[i]);
      state[field][index] = coordinate.value;
    });
    members.forEach(({ method, channel }, i) => {
      const z = position[first + i];
      state.channelSlope[channel] = state.slope[method] + state.slopeSd[method] * z;
      sum -= 0.5 * z * z;
    });
    if (gradient) for (const values of Object.values(derivatives)) values.fill(0);
    for (let g = 0; g < posterior.model.groups.length; g++) {
      sum += posterior.likelihood.ofGroup(g, state, gradient && derivatives);
    }
    if (!gradient) return sum;
    members.forEach(({ method, channel }, i) => {
      const [z, bySlope] = [position[first + i], derivatives.channelSlope[channel]];
      derivatives.slope[method] += bySlope;
      derivatives.slopeSd[method] += bySlope * z;
      gradient[first + i] = bySlope * state.slopeSd[method] - z;
    });
    entries.forEach(({ field, index, coordinate }, i) => {
      gradient[i] = derivatives[field][index] * coordinate.rate + coordinate.derivative();
    });
    return sum;
  }
}
