import { GraphBuilder, rebuild } from "./graph";
import { type NodeId, type Program, type Shape, sizeOf } from "./node";
import type { GraphNode } from "./operations/table";

/** A function for an operation to hold, and the values from outside it that it uses. */
export interface Subgraph {
  /** Its argument is the function's own arguments and then the captured values, end to end. */
  body: Program;
  /** The operation must take these as its last inputs, so that passes and gradients reach them. */
  captured: NodeId[];
}

/**
 * Traces a function of arguments with these shapes. `build` runs once, on placeholders, and adds to
 * `graph` as usual. What depends on a placeholder is then copied into the body. All else stays
 * outside, where it is worked out once however often the body runs. Subgraphs may be nested.
 */
export function traceSubgraph(
  graph: GraphBuilder,
  shapes: readonly Shape[],
  build: (...placeholders: NodeId[]) => NodeId[],
): Subgraph {
  const first = graph.nodes.length;
  const placeholders = shapes.map((shape) =>
    graph.append({ op: "placeholder", inputs: [], shape, attributes: {} }),
  );
  const roots = build(...placeholders);

  const inner = new GraphBuilder();
  let inputSize = 0;
  const addInput = (id: NodeId): NodeId => {
    const shape = graph.shapeOf(id);
    inputSize += sizeOf(shape);
    return inner.input(inputSize - sizeOf(shape), shape);
  };
  const varying = new Map(placeholders.map((id) => [id, addInput(id)]));
  const fixed = new Map<NodeId, NodeId>();
  const captured: NodeId[] = [];
  const inside = (id: NodeId): NodeId => {
    if (!varying.has(id) && !fixed.has(id)) {
      const values = graph.valuesOf(id);
      if (!values) captured.push(id);
      fixed.set(id, values ? inner.copy(graph.nodes[id], []) : addInput(id));
    }
    return varying.get(id) ?? fixed.get(id)!;
  };
  for (const id of graph.needs(roots, first)) {
    const node = graph.nodes[id];
    if (node.inputs.some((input) => varying.has(input)))
      varying.set(id, inner.copy(node, node.inputs.map(inside)));
  }
  const results = roots.map(inside);
  return { body: inner.program(results, inputSize), captured };
}

/** A program for each root of another, all with its argument. */
export function separateRoots({ nodes, roots, inputSize }: Program): Program[] {
  const { graph, moved } = rebuild(nodes as GraphNode[]);
  return roots.map((root) => graph.program([moved[root]], inputSize));
}
