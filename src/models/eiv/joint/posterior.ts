import { WorkingPrior } from "../prior";
import { JointLikelihood } from "./likelihood";
import { type JointModel, type JointState, REFERENCE } from "./model";

/** The priors of one method. */
export interface MethodPriors {
  slope: WorkingPrior;
  slopeSd?: WorkingPrior;
  sigmaX: WorkingPrior;
}

/** The joint model's log density, up to a constant, in the parts that samplers need. */
export class JointPosterior {
  readonly likelihood: JointLikelihood;
  readonly methods: MethodPriors[];
  readonly sigmaTrue: WorkingPrior;
  /** By channel. */
  readonly noise: WorkingPrior[];

  constructor(readonly model: JointModel) {
    this.likelihood = new JointLikelihood(model);
    this.methods = model.methods.map(({ slope, slopeSd, sigmaX }) => ({
      slope: new WorkingPrior(slope, false),
      slopeSd: slopeSd && new WorkingPrior(slopeSd, true),
      sigmaX: new WorkingPrior(sigmaX, true),
    }));
    this.sigmaTrue = new WorkingPrior(model.sigmaTrue, true);
    const sigmaY = new WorkingPrior(model.sigmaY, true);
    this.noise = model.methodOf.map((m) => (m === REFERENCE ? sigmaY : this.methods[m].sigmaX));
  }

  /** The log prior of a method's slope in one group, but for the term -log slopeSd. */
  ofGroupSlope(m: number, value: number, state: JointState): number {
    const { slope, slopeSd } = this.methods[m];
    if (!slopeSd) return slope.logDensity(value);
    const z = (value - state.slope[m]) / state.slopeSd[m];
    return -0.5 * z * z;
  }

  /** The terms with a group's sigmaTrue or its slopes. */
  ofGroup(g: number, state: JointState): number {
    const { channels } = this.model.groups[g];
    let sum = this.likelihood.ofGroup(g, state) + this.sigmaTrue.logDensity(state.sigmaTrue[g]);
    for (let k = 1; k < channels.length; k++) {
      const m = this.model.methodOf[channels[k]];
      sum += this.ofGroupSlope(m, state.channelSlope[channels[k]], state);
    }
    return sum;
  }

  /** The log prior of a method's slope and slopeSd, if it has a hierarchy. */
  ofHierarchy(m: number, centre: number, spread: number): number {
    const { slope, slopeSd } = this.methods[m];
    return slopeSd ? slope.logDensity(centre) + slopeSd.logDensity(spread) : 0;
  }
}
