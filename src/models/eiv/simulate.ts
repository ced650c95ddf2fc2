import { readNumbers, type Vector } from "../../input/arrays";
import { checkInteger, checkKeys, checkNumber, type Limits } from "../../input/check";
import { InputError } from "../../input/errors";
import { checkSeed, createRng, freshSeed, type Seed } from "../../random/rng";
import { correlationOf } from "./likelihood";
import type { EivParameters } from "./types";

/** A study to simulate. Where a list is allowed, it has an entry for each group. */
export interface EivDesign {
  /** 14 by default, or as many as `pairs` lists. */
  groups?: number;
  /** In each group: 100 by default. */
  pairs?: number | Vector;
  /** 1 by default. */
  slope?: number;
  /** 0.1 by default, and 0 for one group. */
  slopeSd?: number;
  /** 1 by default. */
  sigmaTrue?: number | Vector;
  /** 0.3 by default. */
  sigmaX?: number | Vector;
  /** 0.3 by default. */
  sigmaY?: number | Vector;
  /** The mean of the true values: 0 by default. */
  meanTrue?: number | Vector;
  /** 0 by default. */
  groupIntercept?: number | Vector;
  /** Fresh by default. */
  seed?: Seed;
}

/** Simulated pairs, and what made them. */
export interface EivSimulation {
  /** Groups are numbered from 1. */
  data: { x: Float64Array; y: Float64Array; group: Int32Array };
  /** `trueValues` has the noiseless x of each row. */
  truth: EivParameters<number> & { groupIntercept: number[]; trueValues: Float64Array };
  seed: Seed;
}

const KEYS: readonly (keyof EivDesign)[] = [
  "groups",
  "pairs",
  "slope",
  "slopeSd",
  "sigmaTrue",
  "sigmaX",
  "sigmaY",
  "meanTrue",
  "groupIntercept",
  "seed",
];
const MAX_GROUPS = 1e6;
const MAX_PAIRS = 1e8;

/**
 * Simulates a study from the errors-in-variables model.
 *
 * @example
 * const { data, truth } = simulateEiv({ groups: 14, pairs: 100, slope: 0.8, seed: 1 });
 * const fit = await fitEiv(data);
 */
export function simulateEiv(design: EivDesign = {}): EivSimulation {
  checkKeys("simulateEiv's argument", design, KEYS);
  const listed = typeof design.pairs === "object" ? readNumbers("pairs", design.pairs).length : 14;
  const { groups = listed, slope = 1, slopeSd = groups > 1 ? 0.1 : 0, seed = freshSeed() } = design;
  checkInteger("groups", groups, { min: 1, max: MAX_GROUPS });
  checkNumber("slope", slope);
  checkNumber("slopeSd", slopeSd, { min: 0 });

  const byGroup = (name: keyof EivDesign, usual: number, limits?: Limits): number[] => {
    const check = name === "pairs" ? checkInteger : checkNumber;
    const { [name]: value = usual } = design;
    if (typeof value !== "object")
      return new Array<number>(groups).fill(check(name, value, limits));
    const values = readNumbers(name, value);
    if (values.length !== groups) {
      throw new InputError(`${name} has ${values.length} entries, but there are ${groups} groups`);
    }
    return Array.from(values, (item, g) => check(`${name}[${g}]`, item, limits));
  };
  const pairs = byGroup("pairs", 100, { min: 1 });
  const sigmaTrue = byGroup("sigmaTrue", 1, { above: 0 });
  const sigmaX = byGroup("sigmaX", 0.3, { min: 0 });
  const sigmaY = byGroup("sigmaY", 0.3, { min: 0 });
  const meanTrue = byGroup("meanTrue", 0);
  const groupIntercept = byGroup("groupIntercept", 0);
  const rows = pairs.reduce((sum, count) => sum + count);
  checkNumber("the number of pairs in all groups", rows, { max: MAX_PAIRS });

  const rng = createRng(checkSeed(seed), "simulateEiv");
  const groupSlope = pairs.map(() => slope + slopeSd * rng.normal());
  const [x, y, trueValues] = [0, 1, 2].map(() => new Float64Array(rows));
  const group = new Int32Array(rows);
  for (let g = 0, row = 0; g < groups; g++) {
    for (const end = row + pairs[g]; row < end; row++) {
      trueValues[row] = meanTrue[g] + sigmaTrue[g] * rng.normal();
      x[row] = trueValues[row] + sigmaX[g] * rng.normal();
      y[row] = groupIntercept[g] + groupSlope[g] * trueValues[row] + sigmaY[g] * rng.normal();
      group[row] = g + 1;
    }
  }
  const correlation = groupSlope.map((b, g) =>
    correlationOf(b, sigmaTrue[g] ** 2, sigmaX[g] ** 2, sigmaY[g] ** 2),
  );
  const perGroup = { groupSlope, groupIntercept, sigmaX, sigmaY, sigmaTrue, correlation };
  return { data: { x, y, group }, truth: { slope, slopeSd, ...perGroup, trueValues }, seed };
}
