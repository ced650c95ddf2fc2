// All methods in one model. A row has one true value t, in the reference's units. The reference
// reads t, and a method reads t / slope, each with an offset and a normal error of its own. One
// instrument in one group is a "channel": it has a noise sd and a slope, which for the reference is 1.
// Everything here is in working units, in which each instrument's readings are of about unit size.

import type { PriorSpec } from "../model";

/** The rows of a group that have the same readings, as far as the model sees them. */
export interface ReadingSet {
  /** The channel of each column. The reference's is first. */
  channels: number[];
  /** Degrees of freedom: the rows, less one for the means. Tempering scales it and the sums. */
  n: number;
  /** The upper triangular R for which R'R is the matrix of sums, by rows, less any last rows of 0. */
  factor: Float64Array;
}

export interface JointGroup {
  /** The reference's is first. */
  channels: number[];
  sets: ReadingSet[];
  /** The two channels with the least noise, between which the others can least well divide it. */
  finest: [number, number];
}

/** A method in one group. */
export interface MethodChannel {
  channel: number;
  group: number;
  /** The means of the method and the reference, and their variance over that of one row. */
  centreX: number;
  centreY: number;
  centreShare: number;
}

export interface JointMethod {
  /** Its working unit, in the data's units. */
  unit: number;
  groups: MethodChannel[];
  slope: PriorSpec;
  /** Absent with one group, which has no hierarchy. */
  slopeSd?: PriorSpec;
  sigmaX: PriorSpec;
}

/** All that a chain needs, as plain data. */
export interface JointModel {
  groups: JointGroup[];
  methods: JointMethod[];
  /** For each channel, its method, or `REFERENCE`. */
  methodOf: number[];
  /** The reference's working unit. */
  unit: number;
  sigmaTrue: PriorSpec;
  sigmaY: PriorSpec;
  /** Rough estimates, about which chains start. */
  rough: Omit<JointState, "slope" | "slopeSd">;
}

export const REFERENCE = -1;

/** A point of the posterior. */
export type JointState = {
  /** By method. */
  slope: Float64Array;
  slopeSd: Float64Array;
  /** By group. */
  sigmaTrue: Float64Array;
  /** By channel. */
  channelSlope: Float64Array;
  noise: Float64Array;
};

export function emptyJointState({ methods, groups, methodOf }: JointModel): JointState {
  return {
    slope: new Float64Array(methods.length),
    slopeSd: new Float64Array(methods.length),
    sigmaTrue: new Float64Array(groups.length),
    channelSlope: new Float64Array(methodOf.length).fill(1),
    noise: new Float64Array(methodOf.length),
  };
}
