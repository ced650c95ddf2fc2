import { fromDescription } from "../distributions/from-description";
import { invertLogOdds } from "../distributions/invert";
import { logMassBetween, truncated } from "../distributions/truncated";
import { InputError } from "../input/errors";
import { multiplyLower } from "../numeric/cholesky";
import { logit } from "../numeric/log-scale";
import type { Rng } from "../random/rng";
import type { Shape } from "../graph/node";
import type { Law } from "../language/definition";
import { type Family, FAMILIES, type FamilyName } from "../language/families";
import { elementAt } from "../graph/operations/step";

/** Tries at a value between limits before its quantile is worked out, which is slower. */
const QUICK_TRIES = 20;
const MOST_ORDER_TRIES = 100_000;

/** A variable that can be drawn. */
export interface Drawn {
  name: string;
  shape: Shape;
  law: Law;
}

/** Fills `out` with a draw of a variable, given the values of its law's inputs. */
export function drawVariable(
  { name, shape, law }: Drawn,
  inputs: Float64Array[],
  out: Float64Array,
  rng: Rng,
): void {
  if (law.family === "multivariateNormal") return drawNormalVectors(inputs[0], inputs[1], out, rng);
  if (law.family === "dirichlet") return drawShares(inputs[0], out, shape.at(-1)!, rng);
  if (law.components) return drawMixture(law.components as FamilyName[], inputs, out, rng);
  const family = law.family as FamilyName;
  const given = inputs.map(() => NaN);
  for (let tries = 0; tries < MOST_ORDER_TRIES; tries++) {
    for (let i = 0; i < out.length; i++) {
      for (let k = 0; k < given.length; k++) given[k] = elementAt(inputs[k], i);
      out[i] = law.truncated ? drawTruncated(family, given, rng) : drawOne(family, given, rng);
    }
    if (!law.ordered) return;
    // Sorting is right only for elements that all have one distribution.
    if (inputs.every((input) => input.every((value) => value === input[0]))) out.sort();
    if (out.every((value, i) => i === 0 || !(value < out[i - 1]))) return;
  }
  throw new InputError(`none of ${MOST_ORDER_TRIES} draws of ${name} was in increasing order`);
}

const isAllowed = (
  value: number,
  { above = -Infinity, min = -Infinity, max = Infinity },
): boolean => value > above && value >= min && value <= max && value < Infinity;

/** NaN if an argument is out of its range. */
function drawOne(name: FamilyName, given: number[], rng: Rng): number {
  const family: Family = FAMILIES[name];
  let k = 0;
  for (const key in family.arguments) if (!isAllowed(given[k++], family.arguments[key])) return NaN;
  return family.draw(rng, ...given);
}

function drawTruncated(family: FamilyName, given: number[], rng: Rng): number {
  const [min, max] = given.slice(-2);
  for (let tries = 0; tries < QUICK_TRIES; tries++) {
    const value = drawOne(family, given, rng);
    if (Number.isNaN(value) || (value >= min && value <= max)) return value;
  }
  if (!(min < max)) return NaN;
  const keys = Object.keys(FAMILIES[family].arguments);
  const parameters = Object.fromEntries(keys.map((key, k) => [key, given[k]]));
  const whole = fromDescription({ family, parameters });
  if (whole.support[0] === -Infinity) return truncated(whole, { min, max }).sample(rng);
  const logOdds = (x: number): number =>
    logMassBetween(whole, min, x) - logMassBetween(whole, x, max);
  const logMass = logMassBetween(whole, min, max);
  const logpdf = (x: number): number => whole.logpdf(x) - logMass;
  return invertLogOdds({ logOdds, logpdf }, logit(rng.uniform()), min, min, max);
}

function drawNormalVectors(
  mean: Float64Array,
  factor: Float64Array,
  out: Float64Array,
  rng: Rng,
): void {
  const size = Math.sqrt(factor.length);
  for (let start = 0; start < out.length; start += size) {
    const row = out.subarray(start, start + size);
    for (let i = 0; i < size; i++) row[i] = rng.normal();
    multiplyLower(factor, size, row, row);
    for (let i = 0; i < size; i++) row[i] += elementAt(mean, start + i);
  }
}

/** Gamma draws, scaled to sum to 1; on the log scale, as small concentrations make them underflow. */
function drawShares(concentration: Float64Array, out: Float64Array, width: number, rng: Rng): void {
  for (let start = 0; start < out.length; start += width) {
    const logs = concentration
      .slice(start, start + width)
      .map((shape) => (isAllowed(shape, { above: 0 }) ? rng.logGamma(shape) : NaN));
    const largest = logs.reduce((a, b) => Math.max(a, b));
    const sum = logs.reduce((total, log) => total + Math.exp(log - largest), 0);
    logs.forEach((log, i) => (out[start + i] = Math.exp(log - largest) / sum));
  }
}

function drawMixture(
  families: FamilyName[],
  inputs: Float64Array[],
  out: Float64Array,
  rng: Rng,
): void {
  let next = 0;
  const parts = families.map((family) => {
    const count = 1 + Object.keys(FAMILIES[family].arguments).length;
    const [weights, ...given] = inputs.slice(next, (next += count));
    return { family, weights, given };
  });
  for (let i = 0; i < out.length; i++) {
    let left = rng.uniform() * parts.reduce((sum, { weights }) => sum + elementAt(weights, i), 0);
    const part = parts.find(({ weights }) => (left -= elementAt(weights, i)) < 0);
    out[i] = part
      ? drawOne(
          part.family,
          part.given.map((values) => elementAt(values, i)),
          rng,
        )
      : NaN;
  }
}
