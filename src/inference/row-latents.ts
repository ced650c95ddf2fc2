import type { NodeId } from "../graph/node";
import type { Definition, Named, Parameter } from "../language/definition";
import { ancestorsOf } from "./dependence";

/** Operations that take values by step, packed together. */
const LOOPS = ["scan", "hmmFilter"];
const PACKING = [...LOOPS, "concat", "gather", "view"];

/** A smaller design may be triangular by chance. */
const MIN_FACTOR = 3;

/** What a node is made from, through loops and the packing of their inputs and results. */
function packedInto(nodes: Definition["nodes"], id: NodeId): NodeId[] {
  const parts = new Set(nodes[id].inputs);
  for (const part of parts)
    if (PACKING.includes(nodes[part].op)) for (const input of nodes[part].inputs) parts.add(input);
  return [...parts];
}

/** Whether a matrix is a Cholesky factor, or a multiple of one. That of data is known by its triangle. */
function isFactor(nodes: Definition["nodes"], id: NodeId): boolean {
  const {
    op,
    inputs,
    values,
    shape: [rows, width],
  } = nodes[id];
  if (op === "mul") return inputs.some((input) => isFactor(nodes, input));
  if (!values || rows !== width || rows < MIN_FACTOR) return op === "cholesky";
  const isBelow = (i: number): boolean => i % width < Math.floor(i / width);
  return (
    values.every((value, i) => (i % (width + 1) === 0 ? value > 0 : isBelow(i) || value === 0)) &&
    values.some((value, i) => isBelow(i) && !Number.isInteger(value))
  );
}

/**
 * The parameters that have a value for each row of some data, such as a row's own random effect. They
 * reach that row by its place alone, with no `take` to say whose value it is.
 */
export function findRowLatents({ nodes, parameters, terms }: Definition): Set<Parameter> {
  const reached = new Set<NodeId>();
  const visit = (ids: readonly NodeId[], rows: number): void => {
    if (rows >= 1) for (const id of ids) if (nodes[id].shape[0] === rows) reached.add(id);
  };
  for (const { role, node, shape, observed } of terms) {
    if (observed) visit(observed.law.rowInputs ?? observed.law.inputs, observed.shape[0]);
    else if (role === "likelihood") visit([node], shape[0]);
  }
  const latents = new Set<Parameter>();
  for (const id of reached) {
    const node = nodes[id];
    const [rows] = node.shape;
    if (node.op === "parameter") {
      const parameter = parameters[node.attributes.index];
      latents.add(parameter);
      visit(parameter.law?.rowInputs ?? parameter.law?.inputs ?? [], rows);
    } else if (LOOPS.includes(node.op) || LOOPS.includes(nodes[node.inputs[0]]?.op)) {
      visit(packedInto(nodes, id), rows);
    } else if (node.op === "matmul") {
      // On the right are coefficients, unless the left is a Cholesky factor, as in a Gaussian process.
      visit(node.inputs.slice(0, isFactor(nodes, node.inputs[0]) ? 2 : 1), rows);
    } else if (node.op === "concat" || (node.op === "view" && rows > 1)) {
      // A series may be shifted, or have a first step of its own.
      for (const input of node.inputs) visit([input], nodes[input].shape[0]);
    } else if (node.op !== "gather") visit(node.inputs, rows);
  }
  return latents;
}

/** The vectors and matrices of parameters whose elements reach the data by number, as through `take`. */
export function findTaken({ nodes, parameters, terms }: Definition): Parameter[] {
  const roots = terms.flatMap(({ role, node, observed }) =>
    role === "likelihood" ? (observed?.law.inputs ?? node) : [],
  );
  const gathers = [...ancestorsOf(nodes, roots)].filter((id) => nodes[id].op === "gather");
  const upstream = ancestorsOf(nodes, gathers);
  return parameters.filter(
    ({ node, shape, imputed }) => !imputed && shape.length > 0 && upstream.has(node),
  );
}

/** The products of a Cholesky factor with each parameter that has one, under names of their own. */
export function findCorrelated({ nodes, parameters }: Definition): Map<Parameter, Named> {
  const isDrawn = (id: NodeId): boolean => nodes[id].op === "draw";
  const products = new Map<Parameter, Named>();
  nodes.forEach(({ op, inputs, shape }, node) => {
    if (op !== "matmul" || !isFactor(nodes, inputs[0])) return;
    if ([...ancestorsOf(nodes, inputs)].some(isDrawn)) return;
    const upstream = ancestorsOf(nodes, [inputs[1]]);
    for (const parameter of parameters) {
      if (parameter.shape.length === 0 || !upstream.has(parameter.node)) continue;
      if (!products.has(parameter))
        products.set(parameter, { name: `${parameter.name} correlated`, node, shape });
    }
  });
  return products;
}
