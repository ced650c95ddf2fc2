import type { OperationName } from "./operations/table";

/** [] for a scalar, [length] for a vector, [rows, columns] for a matrix, stored row after row. */
export type Shape = readonly number[];

/** Where a node stands in its graph. A node's inputs come before it. */
export type NodeId = number;

/** One value of a graph, as plain data. */
export interface GraphNode {
  /**
   * Beside the operations: a "constant" holds its `values`; an "input" is part of the graph's
   * argument, and a "view" part of another node, both from the offset `integers[0]`; a "parameter"
   * marks its one input as a model's parameter; and a "draw" is random.
   */
  op: OperationName | "constant" | "input" | "view" | "parameter" | "draw";
  inputs: NodeId[];
  shape: Shape;
  integers?: Int32Array;
  values?: Float64Array;
}

/** A function from `inputSize` numbers to the values of its `roots`, as plain data. */
export interface Program {
  nodes: GraphNode[];
  roots: NodeId[];
  inputSize: number;
}

export function sizeOf(shape: Shape): number {
  return shape.reduce((size, extent) => size * extent, 1);
}

export function isSameShape(a: Shape, b: Shape): boolean {
  return a.length === b.length && a.every((extent, axis) => extent === b[axis]);
}

/** A shape in words, for a message. */
export function describeShape(shape: Shape): string {
  if (shape.length === 0) return "a scalar";
  return shape.length === 1 ? `a vector of ${shape[0]}` : `a ${shape.join(" x ")} matrix`;
}

/** What messages call an element: "mu", "z[3]" or "w[1][0]". */
export function elementName(name: string, shape: Shape, index: number): string {
  if (shape.length < 2) return shape.length === 0 ? name : `${name}[${index}]`;
  return `${name}[${Math.floor(index / shape[1])}][${index % shape[1]}]`;
}
