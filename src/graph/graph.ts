import { InputError } from "../input/errors";
import { Hasher } from "../random/hash";
import { evaluateOnce } from "./evaluators/javascript";
import { isSameShape, type NodeData, type NodeId, type Program, type Shape, sizeOf } from "./node";
import {
  type AttributesOf,
  type GraphNode,
  isLoop,
  type OperationName,
  operationOf,
  type PlainOperationName,
} from "./operations/table";
import { simplify } from "./simplify";

const NO_ATTRIBUTES = {};
const NOTHING = new Float64Array(0);
const MAX_NODES = 1_000_000;
/** With their adjoints, this many numbers take 4 GB. */
const MAX_VALUES = 2.5e8;

/** Refuses a value too large to hold, before anything is allocated for it. */
export function checkSize(size: number): void {
  if (size <= MAX_VALUES) return;
  throw new InputError(
    `a model may hold ${MAX_VALUES} numbers, but this one needs ${size} or more`,
  );
}

/** A graph under construction. It folds constants, and makes each distinct node only once. */
export class GraphBuilder {
  readonly nodes: GraphNode[] = [];
  /** The formulas of the constants that were folded from a loop over data, and from what followed it. */
  readonly foldedLoops = new Map<NodeId, GraphNode>();
  /** Says how each node was asked for. The key of a folded constant is its formula. */
  private readonly byKey = new Map<string, NodeId>();
  private valueCount = 0;

  /** Adds a node as it is. */
  append(node: GraphNode): NodeId {
    if (this.nodes.length === MAX_NODES) {
      throw new InputError(
        `a model may have ${MAX_NODES} operations; work on whole vectors, not element by element`,
      );
    }
    if (node.op !== "view") checkSize((this.valueCount += sizeOf(node.shape)));
    return this.nodes.push(node) - 1;
  }

  /** Takes `values` over: they must not change afterwards. */
  constant(values: Float64Array, shape: Shape = [values.length]): NodeId {
    return this.once(constantNode(values, shape));
  }

  number(value: number): NodeId {
    return this.constant(Float64Array.of(value), []);
  }

  /** Part of the graph's argument. */
  input(offset: number, shape: Shape): NodeId {
    return this.once({ op: "input", inputs: [], shape, attributes: { offset } });
  }

  /** Consecutive elements of a node, which cost nothing to evaluate. */
  view(id: NodeId, offset: number, shape: Shape): NodeId {
    if (isSameShape(shape, this.shapeOf(id))) return id;
    if (sizeOf(shape) === 0) return this.constant(NOTHING, shape);
    const values = this.valuesOf(id)?.subarray(offset, offset + sizeOf(shape));
    const node: GraphNode = { op: "view", inputs: [id], shape, attributes: { offset } };
    return this.once(node, values && (() => values));
  }

  /** A node of `shape` whose element i is element `source(i)` of another. */
  gather(id: NodeId, shape: Shape, source: (i: number) => number): NodeId {
    checkSize(sizeOf(shape));
    const indices = new Int32Array(sizeOf(shape)).map((_, i) => source(i));
    return this.apply("gather", [id], shape, { indices });
  }

  /** Applies an operation, with the attributes that it declares. */
  apply<Name extends OperationName>(
    op: Name,
    inputs: NodeId[],
    shape: Shape,
    ...[attributes]: Name extends PlainOperationName ? [] : [AttributesOf<Name>]
  ): NodeId {
    return this.compute({
      op,
      inputs,
      shape,
      attributes: attributes ?? NO_ATTRIBUTES,
    } as GraphNode);
  }

  /** Applies an operation element by element to inputs that are scalars or share a shape. */
  map(op: PlainOperationName, ...inputs: NodeId[]): NodeId {
    const shapes = inputs.map((id) => this.shapeOf(id));
    return this.apply(op, inputs, shapes.find((shape) => shape.length > 0) ?? []);
  }

  /** Makes a node of another graph again here, on other inputs, which may let it be simplified. */
  copy(node: GraphNode, inputs: NodeId[]): NodeId {
    if (node.op === "view") return this.view(inputs[0], node.attributes.offset, node.shape);
    return operationOf(node) ? this.compute({ ...node, inputs }) : this.append({ ...node, inputs });
  }

  /** The sum of all the elements of some nodes, each node with a weight. */
  weightedSum(ids: NodeId[], weights = ids.map(() => 1)): NodeId {
    return this.apply("weightedSum", [this.constant(Float64Array.from(weights)), ...ids], []);
  }

  negate(id: NodeId): NodeId {
    return this.map("mul", this.number(-1), id);
  }

  shapeOf(id: NodeId): Shape {
    return this.nodes[id].shape;
  }

  sizeOf(id: NodeId): number {
    return sizeOf(this.nodes[id].shape);
  }

  /** The node's numbers, if it is a constant. */
  valuesOf(id: NodeId): Float64Array | undefined {
    return this.nodes[id].values;
  }

  /** The node's number, if it is a constant scalar. */
  numberOf(id: NodeId): number | undefined {
    return this.shapeOf(id).length === 0 ? this.valuesOf(id)?.[0] : undefined;
  }

  /** The nodes that `roots` need, in order. The search does not go past those before `first`. */
  needs(roots: readonly NodeId[], first = 0): NodeId[] {
    const needed = new Set(roots);
    for (let id = this.nodes.length - 1; id >= first; id--) {
      if (needed.has(id)) for (const input of this.nodes[id].inputs) needed.add(input);
    }
    return Array.from(Int32Array.from(needed).sort());
  }

  /** The part of the graph that `roots` need. */
  program(roots: NodeId[], inputSize: number): Program {
    const kept = this.needs(roots);
    if (kept.some((id) => this.nodes[id].op === "placeholder")) {
      throw new InputError("a value from inside a step of a loop is used outside that step");
    }
    const places = new Map(kept.map((id, place) => [id, place]));
    const renumber = (ids: NodeId[]): NodeId[] => ids.map((id) => places.get(id)!);
    const nodes = kept.map((id) => ({
      ...this.nodes[id],
      inputs: renumber(this.nodes[id].inputs),
    }));
    return { nodes, roots: renumber(roots), inputSize };
  }

  private compute(node: GraphNode): NodeId {
    // As a constant, an empty value never reaches an operation beside one that varies.
    if (sizeOf(node.shape) === 0) return this.constant(NOTHING, node.shape);
    const values = node.inputs.map((id) => this.valuesOf(id));
    if (values.includes(undefined)) return simplify(this, node) ?? this.once(node);
    checkSize(sizeOf(node.shape));
    return this.once(node, () => evaluateOnce(node, values as Float64Array[]));
  }

  /** Adds a node, or the constant that `fold` gives for it, unless it has been asked for before. */
  private once(node: GraphNode, fold?: () => Float64Array): NodeId {
    const key = keyOf(node);
    let id = this.byKey.get(key);
    if (id === undefined) {
      id = this.append(fold ? constantNode(fold(), node.shape) : node);
      this.byKey.set(key, id);
      if (fold && (isLoop(node) || node.inputs.some((input) => this.foldedLoops.has(input))))
        this.foldedLoops.set(id, node);
    }
    return id;
  }
}

function constantNode(values: Float64Array, shape: Shape): GraphNode {
  return { op: "constant", inputs: [], shape, attributes: NO_ATTRIBUTES, values };
}

/** Text that is the same for two nodes of a graph only if they must have the same value. */
function keyOf({ op, inputs, shape, attributes, values }: NodeData): string {
  let key = `${op} ${inputs} ${shape}`;
  if (values) key += ` ${values.length === 1 ? values[0] : new Hasher().numbers(values).digest()}`;
  for (const name in attributes) {
    const value = attributes[name];
    if (typeof value === "number") key += ` ${name} ${value}`;
    else if ("nodes" in value) key += ` ${name} (${value.nodes.map(keyOf)}: ${value.roots})`;
    else key += ` ${name} ${new Hasher().words(value).digest()}`;
  }
  return key;
}

/**
 * Copies traced nodes into a new graph, and says where each went. `replace` may give another node to
 * stand for a parameter. Otherwise its mark is dropped, so that `simplify` sees its transform.
 */
export function rebuild(
  nodes: readonly GraphNode[],
  replace?: (parameter: number, graph: GraphBuilder, moved: readonly NodeId[]) => NodeId,
): { graph: GraphBuilder; moved: NodeId[] } {
  const graph = new GraphBuilder();
  const moved: NodeId[] = [];
  for (const node of nodes) {
    const inputs = node.inputs.map((id) => moved[id]);
    if (node.op !== "parameter") moved.push(graph.copy(node, inputs));
    else moved.push(replace?.(node.attributes.index, graph, moved) ?? inputs[0]);
  }
  return { graph, moved };
}
