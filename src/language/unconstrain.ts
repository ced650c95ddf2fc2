import { InputError } from "../input/errors";
import { elementName } from "../graph/node";
import { elementAt } from "../graph/operations/step";
import type { Parameter } from "./definition";

/** Shares that a caller gives may miss a sum of 1 by this much. */
export const SIMPLEX_TOLERANCE = 1e-8;

/** The coordinates at which a parameter has these values: the inverse of its transform. */
export function unconstrain(
  name: string,
  { kind, shape }: Parameter,
  values: Float64Array,
  lower: Float64Array,
  upper: Float64Array,
): Float64Array {
  values.forEach((value, i) => {
    const [low, high] = [elementAt(lower, i), elementAt(upper, i)];
    const before = kind === "ordered" && i > 0 ? values[i - 1] : -Infinity;
    const rule =
      (value <= low && `greater than ${low}`) ||
      (value >= high && `less than ${high}`) ||
      (value <= before && `greater than the element before it, ${before}`);
    if (rule)
      throw new InputError(`${elementName(name, shape, i)} must be ${rule}, but is ${value}`);
  });
  if (kind === "ordered") return fromOrdered(values, lower[0], upper[0]);
  if (kind === "simplex") {
    const sum = values.reduce((a, b) => a + b);
    if (Math.abs(sum - 1) <= SIMPLEX_TOLERANCE) return fromSimplex(values);
    throw new InputError(`${name} must sum to 1, but sums to ${sum}`);
  }
  return values.map((value, i) => {
    const [above, below] = [value - elementAt(lower, i), elementAt(upper, i) - value];
    if (below === Infinity) return above === Infinity ? value : Math.log(above);
    return above === Infinity ? Math.log(below) : Math.log(above / below);
  });
}

function fromOrdered(values: Float64Array, lower: number, upper: number): Float64Array {
  const gaps = Float64Array.from(
    { length: values.length + 1 },
    (_, i) => (values[i] ?? upper) - (values[i - 1] ?? lower),
  );
  if (upper < Infinity) return lower > -Infinity ? fromSimplex(gaps) : gaps.slice(1).map(Math.log);
  return values.map((value, i) => (gaps[i] === Infinity ? value : Math.log(gaps[i])));
}

/** The shares need not sum to 1. */
function fromSimplex(shares: Float64Array): Float64Array {
  const size = shares.length;
  const logs = shares.map(Math.log);
  const centre = logs.reduce((a, b) => a + b) / size;
  const shift = (logs[size - 1] - centre) / (Math.sqrt(size) - 1) - centre;
  return logs.slice(0, -1).map((log) => log + shift);
}
