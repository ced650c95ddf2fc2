// What the library knows of the data behind log likelihoods that it has made.
import { Hasher } from "../random/hash";

/** One variable's share of a matrix of log likelihoods. */
export interface TermFacts {
  name: string;
  /** How many terms it has, and how many rows of data. A missing observation has no term. */
  count: number;
  rows: number;
  /** Its data, if they are known, with NaN where one is missing, and how many of them make one term. */
  values?: Float64Array;
  width?: number;
  /** 1 where a value has a probability in place of its density. */
  isMass?: Uint8Array;
  /** Whether they are counts or categories, whose probabilities are not to be compared with densities. */
  isDiscrete?: boolean;
  /** Whether its data also enter its own later terms, or the terms of another variable. */
  dependence?: "serial" | "predictor";
  /** False if the draws are known not to be of a fit to these terms. */
  isFitted: boolean;
}

/** The facts of a whole matrix. */
export interface Observations {
  /** A hash of all the data, if all are known, however they were named or split among variables. */
  dataHash?: string;
  /** A hash of each term's data. */
  termHashes?: Int32Array;
  variables: (Omit<TermFacts, "values" | "isMass" | "isDiscrete" | "width"> & {
    rowOf: Int32Array;
  })[];
}

/** The hashes of a term whose data are not known, and of one that is the probability of some interval. */
export const UNKNOWN = 0;
const INTERVAL = 1;

/** By the row of each draw, so that they outlast thinning. */
const KNOWN = /* @__PURE__ */ new WeakMap<object, Observations>();

export function observationsOf(firstRow: object): Observations | undefined {
  return KNOWN.get(firstRow);
}

/** Notes what some log likelihoods are of: some values, or the variables of a model. */
export function markObservations(
  logLik: readonly Float64Array[],
  about: readonly number[] | Float64Array | readonly TermFacts[],
): void {
  const observations =
    typeof about[0] === "object"
      ? describe(about as TermFacts[])
      : { dataHash: hashOf(Float64Array.from(about as number[]), []), variables: [] };
  for (const row of logLik) KNOWN.set(row, observations);
}

function hashOf(values: Float64Array, masses: number[]): string {
  return new Hasher().numbers(values.filter(Number.isFinite)).numbers(masses).digest();
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function describe(facts: readonly TermFacts[]): Observations {
  const [present, masses, hashes]: number[][] = [[], [], []];
  const number = new Float64Array(1);
  const words = new Int32Array(number.buffer);
  const variables = facts.map(({ values, isMass, isDiscrete, width = 1, ...variable }) => {
    const { count, rows } = variable;
    const rowOf = new Int32Array(count);
    const size = values?.length ?? count;
    for (let start = 0, term = 0; start < size; start += width) {
      let hash = isMass?.[start] ? INTERVAL : UNKNOWN;
      const before = present.length;
      for (let i = start; values && i < start + width; i++) {
        if (Number.isNaN(values[i])) continue;
        if (isMass?.[i]) masses.push(present.length);
        else if (isDiscrete) masses.push(-1 - present.length);
        present.push((number[0] = values[i] + 0));
        if (hash !== INTERVAL)
          hash = mix(mix(hash, words[0]), isDiscrete ? ~words[1] : words[1]) | 2;
      }
      if (values && present.length === before) continue;
      rowOf[term++] = Math.floor((start * rows) / size);
      hashes.push(hash);
    }
    return { ...variable, rowOf };
  });
  const isKnown = facts.every(({ values }) => values);
  return {
    ...(isKnown && { dataHash: hashOf(Float64Array.from(present), masses) }),
    termHashes: Int32Array.from(hashes),
    variables,
  };
}
