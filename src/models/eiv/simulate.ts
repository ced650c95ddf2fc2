import { readNumbers, type Vector } from "../../input/arrays";
import { checkNumber } from "../../input/check";
import { InputError } from "../../input/errors";
import { anInteger, aNumber, type Check, type OptionTable, readOptions } from "../../input/options";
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

const MAX_GROUPS = 1e6;
const MAX_PAIRS = 1e8;

/** The check of one number for all groups, or a list with one for each. */
function perGroup(check: Check<number>): Check<number | Vector, number | number[]> {
  return (name, value) =>
    typeof value === "object"
      ? Array.from(readNumbers(name, value), (item, g) => check(`${name}[${g}]`, item))
      : check(name, value);
}

function countGroups({ groups, pairs }: EivDesign): number {
  return groups ?? (typeof pairs === "object" ? readNumbers("pairs", pairs).length : 14);
}

const DESIGN = {
  groups: { check: anInteger({ min: 1, max: MAX_GROUPS }), defaultFrom: countGroups },
  pairs: { check: perGroup(anInteger({ min: 1 })), default: 100 },
  slope: { check: aNumber(), default: 1 },
  slopeSd: {
    check: aNumber({ min: 0 }),
    defaultFrom: (given) => (countGroups(given) > 1 ? 0.1 : 0),
  },
  sigmaTrue: { check: perGroup(aNumber({ above: 0 })), default: 1 },
  sigmaX: { check: perGroup(aNumber({ min: 0 })), default: 0.3 },
  sigmaY: { check: perGroup(aNumber({ min: 0 })), default: 0.3 },
  meanTrue: { check: perGroup(aNumber()), default: 0 },
  groupIntercept: { check: perGroup(aNumber()), default: 0 },
  seed: { check: (_, seed: Seed) => checkSeed(seed), defaultFrom: freshSeed },
} satisfies OptionTable<EivDesign>;

/**
 * Simulates a study from the errors-in-variables model.
 *
 * @example
 * const { data, truth } = simulateEiv({ groups: 14, pairs: 100, slope: 0.8, seed: 1 });
 * const fit = await fitEiv(data);
 */
export function simulateEiv(design: EivDesign = {}): EivSimulation {
  const settings = readOptions("simulateEiv's argument", design, DESIGN);
  const { groups, slope, slopeSd, seed } = settings;
  const byGroup = (name: Exclude<keyof EivDesign, "seed">): number[] => {
    const value = settings[name];
    if (typeof value === "number") return new Array<number>(groups).fill(value);
    if (value.length === groups) return value;
    throw new InputError(`${name} has ${value.length} entries, but there are ${groups} groups`);
  };
  const [pairs, meanTrue, groupIntercept] = (["pairs", "meanTrue", "groupIntercept"] as const).map(
    byGroup,
  );
  const [sigmaTrue, sigmaX, sigmaY] = (["sigmaTrue", "sigmaX", "sigmaY"] as const).map(byGroup);
  const rows = pairs.reduce((sum, count) => sum + count);
  checkNumber("the number of pairs in all groups", rows, { max: MAX_PAIRS });

  const rng = createRng(seed, "simulateEiv");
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
  const ofGroups = { groupSlope, groupIntercept, sigmaX, sigmaY, sigmaTrue, correlation };
  return { data: { x, y, group }, truth: { slope, slopeSd, ...ofGroups, trueValues }, seed };
}
