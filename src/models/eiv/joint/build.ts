import type { DistributionDescription } from "../../../distributions/distribution";
import { rotateInto } from "../../../numeric/least-squares";
import type { PriorSpec } from "../model";
import type { WorkingUnits } from "../model-groups";
import type { EivFit } from "../types";
import { type JointGroup, type JointMethod, type JointModel, REFERENCE } from "./model";
import { sortIntoSets } from "./row-sets";
import type { WeighedReadings } from "./weigh";

/** @param fitted For each method, its units and its priors, in which those of the reference agree. */
export function buildJointModel(
  readings: readonly WeighedReadings[],
  fitted: readonly (WorkingUnits & Pick<EivFit, "priors">)[],
  intercept: boolean,
): JointModel {
  const [{ unitY: unit, priors: shared }] = fitted;
  const spec = (description: DistributionDescription | undefined, own: number): PriorSpec => ({
    description: description!,
    unit: own,
  });
  const methods = fitted.map(({ unitX, priors }): JointMethod => ({
    unit: unitX,
    groups: [],
    slope: spec(priors.slope, unit / unitX),
    slopeSd: priors.slopeSd && spec(priors.slopeSd, unit / unitX),
    sigmaX: spec(priors.sigmaX, unitX),
  }));
  const [methodOf, slopes, noise]: number[][] = [[], [], []];
  const groups = readings.map((own, group): JointGroup => {
    const channels = [REFERENCE, ...own.methods].map((m) => methodOf.push(m) - 1);
    const units = [unit, ...own.methods.map((m) => methods[m].unit)];
    own.lines.forEach(({ x, y, share }, k) => {
      const centre = { centreX: x / units[k + 1], centreY: y / unit, centreShare: share };
      methods[own.methods[k]].groups.push({ channel: channels[k + 1], group, ...centre });
    });
    channels.forEach((_, k) => {
      const slope = k === 0 ? 1 : (own.lines[k - 1].slope * units[k]) / unit || 1;
      slopes.push(slope);
      noise.push(own.noise[k] / unit / Math.abs(slope) || 1);
    });
    const sets = sortIntoSets(own, intercept).map(({ columns, rows, degrees, centre }) => {
      const [row, factor] = [1, columns.length].map((n) => new Float64Array(n * columns.length));
      for (const i of rows) {
        centre(i, row);
        columns.forEach((k, j) => (row[j] *= Math.sqrt(own.share) / units[k]));
        rotateInto(factor, row);
      }
      const height = factor.reduce(
        (last, value, i) => (value ? Math.floor(i / row.length) + 1 : last),
        0,
      );
      return {
        channels: columns.map((k) => channels[k]),
        n: own.share * degrees,
        factor: factor.slice(0, height * row.length),
      };
    });
    const [a, b] = [...channels.keys()].sort((j, k) => own.noise[j] - own.noise[k]);
    return { channels, sets, finest: [channels[a], channels[b]] };
  });
  const rough = {
    sigmaTrue: Float64Array.from(readings, ({ sigmaTrue }) => sigmaTrue / unit || 1),
    channelSlope: Float64Array.from(slopes),
    noise: Float64Array.from(noise),
  };
  return {
    groups,
    methods,
    methodOf,
    unit,
    sigmaTrue: spec(shared.sigmaTrue, unit),
    sigmaY: spec(shared.sigmaY, unit),
    rough,
  };
}
