import { readNumbers, type Vector } from "../input/arrays";
import { checkInteger, checkKeys, checkNumber, type Limits } from "../input/check";
import { InputError } from "../input/errors";
import { cellsInside, type Graph, MAX_CELLS } from "./space";
import { readIndices, type Tuples } from "./tuples";

/** The arguments of {@link graph}. */
export interface GraphOptions {
  /** The number of nodes. */
  size: number;
  /** Pairs of nodes, counted from 0. An edge has no direction, and counts once however listed. */
  edges: Tuples;
  /** The weight omega of each edge, in place of a kernel: the larger, the more alike its ends. */
  weights?: Vector;
  /** The length of each edge in steps, for a kernel to turn into weights. 1 by default. */
  lengths?: Vector;
}

/**
 * Nodes joined by edges, such as the regions of an atlas. Kernels measure distance along the
 * shortest path.
 *
 * @example
 * graph({ size: 3, edges: [[0, 1], [1, 2]], weights: [1, 0.5] });
 */
export function graph(options: GraphOptions): Graph {
  checkKeys("graph's argument", options, ["size", "edges", "weights", "lengths"]);
  const size = checkInteger("size", options.size, { min: 1, max: MAX_CELLS });
  const edges = readIndices("edges", options.edges, 2, size);
  const { weights, lengths } = options;
  if (weights !== undefined && lengths !== undefined) {
    throw new InputError("a graph takes weights or lengths, but not both");
  }
  return {
    kind: "graph",
    size,
    shape: [size],
    cells: cellsInside([size]),
    edges,
    ...(weights !== undefined && { weights: readEdgeValues("weights", weights, edges, WEIGHT) }),
    ...(lengths !== undefined && {
      lengths: readEdgeValues("lengths", lengths, edges, { above: 0 }),
    }),
  };
}

/** Weights are squared and summed, which must not overflow. */
export const WEIGHT: Limits = { min: 0, max: 1e100 };

/** One number an edge. An edge that is listed again, in either direction, must keep its number. */
export function readEdgeValues(
  name: string,
  value: Vector,
  edges: Int32Array,
  limits: Limits,
): Float64Array {
  const values = readNumbers(name, value);
  if (2 * values.length !== edges.length) {
    throw new InputError(
      `${name} has ${values.length} values, but there are ${edges.length / 2} edges`,
    );
  }
  values.forEach((number, edge) => checkNumber(`${name}[${edge}]`, number, limits));
  const low = (edge: number): number => Math.min(edges[2 * edge], edges[2 * edge + 1]);
  const high = (edge: number): number => Math.max(edges[2 * edge], edges[2 * edge + 1]);
  const compare = (a: number, b: number): number => low(a) - low(b) || high(a) - high(b);
  const order = Array.from(values.keys()).sort(compare);
  for (let i = 1; i < order.length; i++) {
    const [a, b] = [order[i - 1], order[i]];
    // A correlation matrix is often symmetric only to rounding.
    if (compare(a, b) === 0 && Math.abs(values[a] - values[b]) > 1e-6 * values[a]) {
      throw new InputError(
        `${name}[${a}] is ${values[a]} and ${name}[${b}] is ${values[b]}, but both belong to ` +
          `the edge between ${low(a)} and ${high(a)}`,
      );
    }
  }
  return values;
}
