import type { GraphBuilder } from "./graph";
import { isSameShape, type NodeId, type Shape, sizeOf } from "./node";
import type { PlainOperationName } from "./operations/table";
import { traceSubgraph } from "./subgraph";

/**
 * A node with arithmetic, in which the library writes its densities and transforms. Unlike a user's
 * `Expression`, it checks nothing: what it combines must be scalars, or share one shape. Code that is
 * handed formulas needs only this type, and so does not bring the graph into a bundle.
 */
export class Formula {
  constructor(
    readonly graph: GraphBuilder,
    readonly node: NodeId,
  ) {}

  get shape(): Shape {
    return this.graph.shapeOf(this.node);
  }
  get rank(): number {
    return this.shape.length;
  }
  get size(): number {
    return sizeOf(this.shape);
  }
  /** Its numbers, if it depends on no parameter. */
  get values(): Float64Array | undefined {
    return this.graph.valuesOf(this.node);
  }

  /** A number as a formula of the same graph: `x.of(1).sub(x)`. */
  of(value: Formula | number): Formula {
    return typeof value === "number" ? this.wrap(this.graph.number(value)) : value;
  }
  /** A constant of this shape. */
  like(element: (i: number) => number): Formula {
    const values = new Float64Array(this.size).map((_, i) => element(i));
    return this.wrap(this.graph.constant(values, this.shape));
  }
  /** Any operation that works element by element, with this as its first input. */
  apply(op: PlainOperationName, ...others: (Formula | number)[]): Formula {
    return this.wrap(this.graph.map(op, this.node, ...others.map((other) => this.of(other).node)));
  }
  /** The u for which this was made as op(u), if it was. */
  argumentOf(op: PlainOperationName): Formula | undefined {
    const node = this.graph.nodes[this.node];
    return node.op === op ? this.wrap(node.inputs[0]) : undefined;
  }

  add(other: Formula | number): Formula {
    return this.apply("add", other);
  }
  sub(other: Formula | number): Formula {
    return this.apply("sub", other);
  }
  mul(other: Formula | number): Formula {
    return this.apply("mul", other);
  }
  div(other: Formula | number): Formula {
    return this.apply("div", other);
  }
  pow(other: Formula | number): Formula {
    return this.apply("pow", other);
  }
  max(other: Formula | number): Formula {
    return this.apply("max", other);
  }
  min(other: Formula | number): Formula {
    return this.neg().max(this.of(other).neg()).neg();
  }
  neg(): Formula {
    return this.wrap(this.graph.negate(this.node));
  }
  abs(): Formula {
    return this.apply("abs");
  }
  square(): Formula {
    return this.apply("square");
  }
  sqrt(): Formula {
    return this.apply("sqrt");
  }
  exp(): Formula {
    return this.apply("exp");
  }
  expm1(): Formula {
    return this.apply("expm1");
  }
  log(): Formula {
    return this.apply("log");
  }
  log1p(): Formula {
    return this.apply("log1p");
  }
  logistic(): Formula {
    return this.apply("logistic");
  }
  logGamma(): Formula {
    return this.apply("logGamma");
  }
  log1pExp(): Formula {
    return this.apply("logAddExp", 0);
  }
  logit(): Formula {
    return this.argumentOf("logistic") ?? this.log().sub(this.neg().log1p());
  }

  sum(): Formula {
    return this.wrap(this.graph.weightedSum([this.node]));
  }
  /** The sum of a vector, or of each row of a matrix. */
  rowSums(): Formula {
    return this.rank < 2 ? this.sum() : this.reduceRows("rowSums");
  }
  /** log(sum of exp(x)) of a vector, or of each row of a matrix. */
  rowLogSumExps(): Formula {
    return this.reduceRows("rowLogSumExps");
  }
  /** The logarithms of exp(x), scaled so that a vector, or each row of a matrix, sums to 1. */
  logSoftmax(): Formula {
    return this.sub(this.rowLogSumExps().alongRows(this.shape));
  }
  cumsum(): Formula {
    return this.wrap(this.graph.apply("recurrence", [this.node, this.of(1).node], this.shape));
  }

  /** Consecutive elements, in any shape. */
  view(offset: number, shape: Shape): Formula {
    return this.wrap(this.graph.view(this.node, offset, shape));
  }
  /** The formula of `shape` whose element i is element `source(i)` of this. */
  gather(shape: Shape, source: (i: number) => number): Formula {
    return this.wrap(this.graph.gather(this.node, shape, source));
  }
  /** A scalar, or a vector as rows, repeated to fill a shape. */
  fill(shape: Shape): Formula {
    const { size } = this;
    return this.rank === shape.length ? this : this.gather(shape, (i) => i % size);
  }
  /** The rows of a matrix at some indices. */
  takeRows(indices: readonly number[]): Formula {
    const [, width] = this.shape;
    return this.gather(
      [indices.length, width],
      (i) => indices[Math.floor(i / width)] * width + (i % width),
    );
  }
  transpose(): Formula {
    const [rows, columns] = this.shape;
    return this.gather([columns, rows], (i) => (i % rows) * columns + Math.floor(i / rows));
  }
  /** The diagonal of a square matrix. */
  diagonal(): Formula {
    const [side] = this.shape;
    return this.gather([side], (i) => i * (side + 1));
  }
  /** The product of two matrices. */
  matmul(other: Formula): Formula {
    const [rows, inner] = this.shape;
    return this.wrap(
      this.graph.apply("matmul", [this.node, other.node], [rows, other.shape[1]], { inner }),
    );
  }
  cholesky(): Formula {
    return this.wrap(
      this.graph.apply("cholesky", [this.node], this.shape, { side: this.shape[0] }),
    );
  }
  /** A vector with each element repeated along its row of a matrix. A scalar stays as it is. */
  alongRows(shape: Shape): Formula {
    return this.rank === 0 ? this : this.gather(shape, (i) => Math.floor(i / shape[1]));
  }
  /** The elements of this and of others, end to end. */
  concat(...others: Formula[]): Formula {
    const parts = [this, ...others];
    const length = parts.reduce((sum, { size }) => sum + size, 0);
    return this.wrap(
      this.graph.apply(
        "concat",
        parts.map(({ node }) => node),
        [length],
      ),
    );
  }

  /**
   * The state after each element or row of `rows`, starting from this scalar or vector. `next` runs
   * once, so the graph does not grow with the steps.
   */
  scan(rows: Formula, next: (state: Formula, row: Formula) => Formula): Formula {
    const { graph, shape } = this;
    const [steps, ...rowShape] = rows.shape;
    const { body, captured } = traceSubgraph(graph, [shape, rowShape], (state, row) => {
      const result = next(this.wrap(state), this.wrap(row));
      if (isSameShape(result.shape, shape)) return [result.node];
      throw new Error("a step of a scan must keep the shape of its state");
    });
    const inputs = [this.node, rows.node, ...captured];
    return this.wrap(graph.apply("scan", inputs, [steps, ...shape], { body, steps }));
  }

  private reduceRows(op: "rowSums" | "rowLogSumExps"): Formula {
    const { graph, node, shape } = this;
    return this.wrap(graph.apply(op, [node], shape.slice(0, -1), { width: shape.at(-1) ?? 1 }));
  }

  private wrap(node: NodeId): Formula {
    return new Formula(this.graph, node);
  }
}
