import { InputError } from "../input/errors";
import { elementName, type NodeId, type Shape, sizeOf } from "../graph/node";
import { elementAt } from "../graph/operations/step";
import type { ConstraintKind, Law } from "./definition";
import { Expression, express, operate, valuesOf } from "./expression";
import { concat, gather } from "./shaping";
import type { Trace } from "./trace";

const MOST_DIMENSIONS = 1_000_000;

/** Where a parameter lives. Each limit is a scalar, or for "bounds" has the parameter's shape. */
export interface Domain {
  kind: ConstraintKind;
  shape: Shape;
  lower: Expression;
  upper: Expression;
}

/** A parameter's values, and terms whose sum is log |d values / d free|, up to a constant. */
interface Transformed {
  value: Expression;
  logJacobian: Expression;
}

/** Adds a parameter to a model: free coordinates, and the map from them onto its domain. */
export function addParameter(trace: Trace, name: string, domain: Domain, law?: Law): Expression {
  const { graph, parameters } = trace;
  const { kind, shape, lower, upper } = domain;
  checkDomain(name, domain);
  const freeShape = kind === "simplex" ? [shape[0] - 1] : shape;
  const free = new Expression(trace, graph.input(trace.dimension, freeShape));
  trace.dimension += sizeOf(freeShape);
  if (trace.dimension > MOST_DIMENSIONS) {
    throw new InputError(`with ${name}, the model has more than ${MOST_DIMENSIONS} unknowns`);
  }
  const transform = { bounds: toBounds, ordered: toOrdered, simplex: toSimplex }[kind];
  const { value, logJacobian } = transform(free, lower, upper);
  const integers = Int32Array.of(parameters.length);
  const node = graph.append({ op: "parameter", inputs: [value.node], shape, integers });
  parameters.push({
    name,
    node,
    shape,
    kind,
    freeShape,
    law,
    lower: lower.node,
    upper: upper.node,
    transformed: value.node !== free.node,
    logJacobian: logJacobian.node,
  });
  return new Expression(trace, node);
}

/** Adds a parameter of positive shares that sum to 1. */
export function addSimplex(trace: Trace, name: string, shape: Shape, law?: Law): Expression {
  const [lower, upper] = [0, Infinity].map((end) => express(trace, name, end, true));
  return addParameter(trace, name, { kind: "simplex", shape, lower, upper }, law);
}

function checkDomain(name: string, { kind, shape, lower, upper }: Domain): void {
  if (kind !== "bounds" && (shape.length !== 1 || (kind === "simplex" && shape[0] < 2))) {
    const wanted =
      kind === "simplex"
        ? "a simplex, so it needs a size of 2 or more"
        : "ordered, so it must be a vector: give its size";
    throw new InputError(`${name} is ${wanted}`);
  }
  if (kind === "ordered" && lower.rank + upper.rank > 0) {
    throw new InputError(`${name} is ordered, so its limits must be scalars`);
  }
  checkLimits(name, shape, lower, upper);
}

/** Checks that constant limits leave room between them. */
export function checkLimits(
  name: string,
  shape: Shape,
  lower: Expression,
  upper: Expression,
): void {
  const lows = valuesOf(lower) ?? Float64Array.of(-Infinity);
  const highs = valuesOf(upper) ?? Float64Array.of(Infinity);
  const count = Math.max(lows.length, highs.length);
  for (let i = 0; i < count; i++) {
    const [low, high] = [elementAt(lows, i), elementAt(highs, i)];
    if (low < high) continue;
    const element = count > 1 ? elementName(name, shape, i) : name;
    throw new InputError(
      `${element} has no possible value: its lower limit is ${low}, and its upper ${high}`,
    );
  }
}

function isFiniteAt(limit: Expression, i: number): boolean {
  const values = valuesOf(limit);
  return !values || Number.isFinite(elementAt(values, i));
}

function toBounds(free: Expression, lower: Expression, upper: Expression): Transformed {
  const groups = new Map<number, number[]>();
  const count = lower.rank + upper.rank > 0 ? sizeOf(free.shape) : 1;
  for (let i = 0; i < count; i++) {
    const key = Number(isFiniteAt(lower, i)) + 2 * Number(isFiniteAt(upper, i));
    if (!groups.get(key)?.push(i)) groups.set(key, [i]);
  }
  if (groups.size > 1) return toMixedBounds(free, lower, upper, [...groups.values()]);
  const [hasLower, hasUpper] = [isFiniteAt(lower, 0), isFiniteAt(upper, 0)];
  if (!hasLower && !hasUpper) return { value: free, logJacobian: express(free.trace, "", 0) };
  if (!hasUpper) return { value: free.exp().add(lower), logJacobian: free };
  if (!hasLower) return { value: upper.sub(free.exp()), logJacobian: free };
  const { graph } = free.trace;
  const isUnit = graph.numberOf(lower.node) === 0 && graph.numberOf(upper.node) === 1;
  return {
    value: isUnit ? free.logistic() : operate("between", free, lower, upper),
    // log logistic(u) + log logistic(-u) = u - 2 log(1 + exp(u)).
    logJacobian: free.sub(free.log1pExp().mul(2)).add(upper.sub(lower).log()),
  };
}

/** Transforms each group of elements that have the same kinds of limits, and puts them back in order. */
function toMixedBounds(
  free: Expression,
  lower: Expression,
  upper: Expression,
  groups: number[][],
): Transformed {
  const { trace, shape } = free;
  const wrap = (node: NodeId): Expression => new Expression(trace, node);
  const parts = groups.map((indices) => {
    const pick = (whole: Expression): Expression =>
      whole.rank === 0
        ? whole
        : wrap(gather(trace.graph, whole.node, [indices.length], (i) => indices[i]));
    return toBounds(pick(free), pick(lower), pick(upper));
  });
  const places = new Int32Array(sizeOf(shape));
  groups.flat().forEach((index, place) => (places[index] = place));
  const joined = concat(
    trace,
    parts.map((part) => part.value.node),
  );
  return {
    value: wrap(gather(trace.graph, joined, shape, (i) => places[i])),
    logJacobian: wrap(
      concat(
        trace,
        parts.map((part) => part.logJacobian.node),
      ),
    ),
  };
}

/** The coordinates are the logarithms of the gaps, or between two limits those of a simplex of them. */
function toOrdered(free: Expression, lower: Expression, upper: Expression): Transformed {
  const { trace, length } = free;
  const [hasLower, hasUpper] = [isFiniteAt(lower, 0), isFiniteAt(upper, 0)];
  if (hasLower && hasUpper) {
    const [gaps, width] = [toSimplex(free), upper.sub(lower)];
    return {
      value: gaps.value.slice(0, length).cumsum().mul(width).add(lower).min(upper),
      logJacobian: gaps.logJacobian.sum().add(width.log().mul(length)),
    };
  }
  if (hasLower) return { value: free.exp().cumsum().add(lower), logJacobian: free };
  if (hasUpper) {
    const reversed = Array.from({ length }, (_, i) => length - 1 - i);
    return {
      value: upper.sub(free.take(reversed).exp().cumsum().take(reversed)),
      logJacobian: free,
    };
  }
  if (length === 1) return toBounds(free, lower, upper);
  const logGaps = free.slice(1);
  const steps = new Expression(trace, concat(trace, [free.at(0).node, logGaps.exp().node]));
  return { value: steps.cumsum(), logJacobian: logGaps };
}

/**
 * The softmax of K logits that sum to 0. Those come from the K - 1 coordinates by the reflection that
 * takes the last axis to the diagonal, which treats all elements alike.
 */
function toSimplex(free: Expression): Transformed {
  const { trace } = free;
  const size = free.length + 1;
  const [sum, root] = [free.sum(), Math.sqrt(size)];
  const parts = [free.sub(sum.div(size - root)).node, sum.div(root).node];
  const logits = new Expression(trace, concat(trace, parts));
  const logs = logits.sub(logits.logSumExp());
  return { value: logs.exp(), logJacobian: logs };
}
