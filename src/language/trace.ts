import { isArrayView, readList, readRows, type Vector } from "../input/arrays";
import { isList } from "../input/check";
import { InputError, listSome, show } from "../input/errors";
import { Formula } from "../graph/formula";
import { checkSize, GraphBuilder } from "../graph/graph";
import { describeShape, isSameShape, type NodeId, type Shape, sizeOf } from "../graph/node";
import type { Definition, Law, Named, Parameter, Term } from "./definition";
import { Transcript } from "./transcript";

/** A node of a model that is being traced. */
export class Handle {
  constructor(
    /** @internal */
    readonly trace: Trace,
    /** @internal */
    readonly node: NodeId,
  ) {}
}

/** What a model's function has declared so far. */
export class Trace {
  readonly graph = new GraphBuilder();
  readonly transcript = new Transcript();
  readonly parameters: Parameter[] = [];
  readonly terms: Term[] = [];
  /** The unconstrained coordinates so far. */
  dimension = 0;
  private readonly names = new Set<string>();
  private finished = false;

  /** Reserves the name of a new variable. */
  claim(name: unknown): string {
    if (typeof name !== "string" || name === "") {
      throw new InputError(`a variable's name must be text, such as "mu", but is ${show(name)}`);
    }
    this.checkOpen(name);
    if (this.names.has(name)) {
      throw new InputError(`the name ${show(name)} is used twice; each variable needs its own`);
    }
    this.names.add(name);
    return name;
  }

  checkOpen(name: string): void {
    if (!this.finished) return;
    throw new InputError(`${name} comes too late: a model is fixed once its function has returned`);
  }

  /** Adds the elements of a formula to the log density. */
  addTerm(
    name: string,
    role: Term["role"],
    { node, shape }: Formula,
    observed?: Term["observed"],
  ): void {
    this.terms.push({ name, node, shape, role, observed });
  }

  /** Adds the log likelihood of `x`, and returns `x`. */
  observe(name: string, x: Formula, logpdf: Formula, law: Law): Formula {
    this.addTerm(name, "likelihood", logpdf, {
      shape: x.shape,
      law,
      isData: x.values !== undefined,
    });
    return x;
  }

  /** {@link lift}, as a formula. */
  formula(name: string, operand: unknown, infinite = false): Formula {
    return new Formula(this.graph, this.lift(name, operand, infinite));
  }

  /** The node for a caller's operand. Numbers are copied, and must be finite unless `infinite`. */
  lift(name: string, operand: unknown, infinite = false): NodeId {
    const { graph } = this;
    if (operand instanceof Handle) {
      if (operand.trace === this) return operand.node;
      throw new InputError(`${name} is an expression of another model`);
    }
    if (typeof operand === "number") return graph.number(checkElement(name, operand, infinite));
    if (!isList(operand) && !isArrayView(operand)) {
      throw new InputError(
        `${name} must be a number, an array or an expression, but is ${show(operand)}`,
      );
    }
    const isMatrixView = isArrayView(operand) && operand.shape.length > 1;
    const items = isMatrixView
      ? readRows(name, operand)
      : readList(name, operand as Vector<unknown>);
    if (items.length === 0) throw new InputError(`${name} is empty`);
    const isNested = (item: unknown): boolean => typeof item === "object" && item !== null;
    if (!Array.prototype.some.call(items, isNested)) {
      checkSize(items.length);
      return graph.constant(
        Float64Array.from(items as ArrayLike<number>, (item, i) =>
          Number.isFinite(item) ? item : checkElement(`${name}[${i}]`, item, infinite),
        ),
      );
    }
    return this.stack(name, items, infinite);
  }

  /** Scalars as a vector, or vectors as the rows of a matrix. */
  private stack(name: string, items: ArrayLike<unknown>, infinite: boolean): NodeId {
    // Rows of numbers are joined apart from the graph, which would keep a node for each.
    const rows = Array.from(items, (item, i) => {
      const numbers =
        isList(item) || isArrayView(item) ? readList(`${name}[${i}]`, item as Vector) : [];
      const isData = numbers.length > 0 && Array.prototype.every.call(numbers, Number.isFinite);
      return isData ? numbers : this.lift(`${name}[${i}]`, item, infinite);
    });
    const shapes = rows.map((row) =>
      typeof row === "number" ? this.graph.shapeOf(row) : [row.length],
    );
    const odd = shapes.findIndex((shape) => !isSameShape(shape, shapes[0]));
    if (odd >= 0) {
      throw new InputError(
        `${name}[${odd}] is ${describeShape(shapes[odd])}, but ${name}[0] is ${describeShape(shapes[0])}`,
      );
    }
    const shape = [rows.length, ...shapes[0]];
    if (shape.length > 2) throw new InputError(`${name} has more than two dimensions`);
    checkSize(sizeOf(shape));
    if (rows.every((row) => typeof row !== "number")) {
      const values = new Float64Array(sizeOf(shape));
      rows.forEach((row, i) => values.set(row, i * shape[1]));
      return this.graph.constant(values, shape);
    }
    const nodes = rows.map((row) =>
      typeof row === "number" ? row : this.graph.constant(Float64Array.from(row)),
    );
    const isData = nodes.every((id) => this.graph.valuesOf(id));
    if (
      !isData &&
      nodes.some((id) => this.graph.valuesOf(id)?.some((x) => Math.abs(x) === Infinity))
    ) {
      throw new InputError(
        `${name} mixes expressions and infinite numbers; declare those elements apart`,
      );
    }
    return this.graph.apply("concat", nodes, shape);
  }

  /** A node in words: its shape, and the parameters that it depends on. */
  describe(id: NodeId): string {
    const { nodes } = this.graph;
    const shape = describeShape(nodes[id].shape);
    const nameAt = (at: NodeId): string | [] => {
      const node = nodes[at];
      return node.op === "parameter" ? this.parameters[node.attributes.index].name : [];
    };
    if (nodes[id].op === "parameter") return `${nameAt(id)} (${shape})`;
    const reached = new Set([id]);
    for (const node of reached) {
      if (nodes[node].op !== "parameter")
        for (const input of nodes[node].inputs) reached.add(input);
    }
    const names = [...reached].flatMap(nameAt);
    return `${names.length > 0 ? `an expression of ${listSome(names.sort())}` : "data"} (${shape})`;
  }

  /** Ends the trace. */
  finish(outputs: Named[]): Definition {
    this.finished = true;
    const { graph, parameters, terms } = this;
    if (parameters.length === 0) throw new InputError("the model has no parameter to sample");
    const fingerprints = this.transcript.fingerprints();
    return { nodes: graph.nodes.slice(), parameters, terms, outputs, fingerprints };
  }
}

function checkElement(name: string, value: unknown, infinite: boolean): number {
  if (Number.isFinite(value) || (infinite && (value === Infinity || value === -Infinity)))
    return value as number;
  throw new InputError(
    `${name} must be a ${infinite ? "" : "finite "}number, but is ${show(value)}`,
  );
}

/** Whether a value of one shape stretches to another: a scalar to anything, a vector to each row. */
export function stretches(from: Shape, to: Shape): boolean {
  return from.length <= to.length && isSameShape(from, to.slice(to.length - from.length));
}
