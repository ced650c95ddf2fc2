/** [] for a scalar, [length] for a vector, [rows, columns] for a matrix, stored row after row. */
export type Shape = readonly number[];

/** Where a node stands in its graph. A node's inputs come before it. */
export type NodeId = number;

/** What an attribute of each kind holds. An attribute is fixed when its node is made. */
export interface AttributeKinds {
  number: number;
  indices: Int32Array;
  subgraph: Program;
}

/** One value of a graph, as plain data. `GraphNode` is the same, with the types of each operation. */
export interface NodeData {
  op: string;
  inputs: NodeId[];
  shape: Shape;
  attributes: Readonly<Record<string, AttributeKinds[keyof AttributeKinds]>>;
  /** A constant's numbers. */
  values?: Float64Array;
}

/** A function from `inputSize` numbers to the values of its `roots`, as plain data. */
export interface Program {
  nodes: NodeData[];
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

/** Element i, or the only element of a scalar that is broadcast. For code outside the hot loops. */
export function elementAt(values: Float64Array, i: number): number {
  return values[values.length === 1 ? 0 : i];
}
