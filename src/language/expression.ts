import type { Vector } from "../input/arrays";
import { InputError } from "../input/errors";
import type { NodeId } from "../graph/node";
import type { PlainOperationName } from "../graph/operations/table";
import { usedArguments } from "./calls";
import type { Broadcast, BroadcastAll, ProductRank, Rank, Ranked, RankOf } from "./ranks";
import { type AxisOptions, reduce } from "./reductions";
import * as shaping from "./shaping";
import { Handle, type Trace } from "./trace";

/**
 * What may stand where an expression is wanted: an expression, a number, an array or ndarray-shaped
 * view of numbers, an array of scalar expressions, or an array of any of those vectors as rows.
 * In an array, true and false are 1 and 0.
 */
export type Operand =
  | number
  | Expression
  | Vector<number | boolean>
  | readonly (number | Expression)[]
  | readonly (Vector<number | boolean> | Expression | readonly (number | Expression)[])[];

/** The result of combining an expression of rank `R` with an operand, element by element. */
export type Combined<R extends Rank, T> = Expression<Broadcast<R, RankOf<T>>>;

/** The same for several operands. */
export type CombinedAll<R extends Rank, Operands> = Expression<BroadcastAll<R, Operands>>;

/** The result of a sum, or the like, of an expression of rank `R`. */
export type Reduced<R extends Rank, Options> = Expression<
  Options extends { axis: number } ? (R extends 2 ? 1 : 0) : 0
>;

const ARRAY_METHOD = /^(map|flatMap|forEach|filter|reduce)$/;

/** `e[0]` would be undefined, and arithmetic on it NaN; `e.map` would fail without saying why. */
const REFUSE_ARRAY_USE: ProxyHandler<Expression> = {
  get(expression, key, receiver) {
    if (typeof key === "string" && /^-?\d+$/.test(key))
      throw new InputError(`${expression} is not an array: write e.at(${key}) for e[${key}]`);
    if (typeof key === "string" && ARRAY_METHOD.test(key)) {
      throw new InputError(
        `${expression} is not an array, and has no ${key}. Its methods work on every element at ` +
          `once, as in e.exp(); to take them one by one, write [...e].${key}(...)`,
      );
    }
    return Reflect.get(expression, key, receiver);
  },
};

/**
 * A scalar, vector or matrix that depends on a model's parameters. It stands for a formula, and has
 * no value, so arithmetic on it is written with its methods. They work element by element unless they
 * say otherwise; a scalar combines with every element, and a vector with every row of a matrix.
 *
 * @example
 * slope.mul(x).add(intercept).logistic();
 */
export class Expression<R extends Rank = Rank> extends Handle {
  /** @internal */
  constructor(trace: Trace, node: NodeId) {
    super(trace, node);
    return new Proxy(this, REFUSE_ARRAY_USE as ProxyHandler<this>);
  }

  /** [] for a scalar, [length] for a vector, [rows, columns] for a matrix. */
  get shape(): number[] {
    return [...this.trace.graph.shapeOf(this.node)];
  }

  /** Only for the type checker. */
  declare readonly ranked: Ranked<R>["ranked"];

  get rank(): Rank {
    return this.shape.length as Rank;
  }

  /** How many elements a vector has, or rows a matrix; 1 for a scalar. */
  get length(): number {
    return this.shape[0] ?? 1;
  }

  /** this + other, and any more terms. */
  add<T extends Operand, More extends Operand[] = []>(
    other: T,
    ...more: More
  ): CombinedAll<R, [T, ...More]> {
    return combine(this, "add", other, ...more);
  }
  /** this - other. */
  sub<T extends Operand>(other: T): Combined<R, T> {
    return combine(this, "sub", other);
  }
  /** this times other and any more factors, element by element. */
  mul<T extends Operand, More extends Operand[] = []>(
    other: T,
    ...more: More
  ): CombinedAll<R, [T, ...More]> {
    return combine(this, "mul", other, ...more);
  }
  /** this / other, element by element. */
  div<T extends Operand>(other: T): Combined<R, T> {
    return combine(this, "div", other);
  }
  /** This to a power, element by element. */
  pow<T extends Operand>(other: T): Combined<R, T> {
    return combine(this, "pow", other);
  }
  /** The largest of this and the others, element by element. */
  max<T extends Operand, More extends Operand[] = []>(
    other: T,
    ...more: More
  ): CombinedAll<R, [T, ...More]> {
    return combine(this, "max", other, ...more);
  }
  /** The smallest of this and the others, element by element. */
  min<T extends Operand, More extends Operand[] = []>(
    other: T,
    ...more: More
  ): CombinedAll<R, [T, ...More]> {
    return combine(this, "min", other, ...more);
  }
  /** log(exp(this) + exp(other) + ...), without overflow. */
  logAddExp<T extends Operand, More extends Operand[] = []>(
    other: T,
    ...more: More
  ): CombinedAll<R, [T, ...More]> {
    return combine(this, "logAddExp", other, ...more);
  }

  /** -x. */
  neg(): Expression<R> {
    return wrap(this, this.trace.graph.negate(this.node));
  }
  /** |x|. */
  abs(): Expression<R> {
    return map(this, "abs");
  }
  /** x^2. */
  square(): Expression<R> {
    return map(this, "square");
  }
  /** The square root. */
  sqrt(): Expression<R> {
    return map(this, "sqrt");
  }
  /** e^x. */
  exp(): Expression<R> {
    return map(this, "exp");
  }
  /** e^x - 1, accurate near 0. */
  expm1(): Expression<R> {
    return map(this, "expm1");
  }
  /** The natural logarithm. */
  log(): Expression<R> {
    return map(this, "log");
  }
  /** log(1 + x), accurate near 0. */
  log1p(): Expression<R> {
    return map(this, "log1p");
  }
  /** The sine, of radians. */
  sin(): Expression<R> {
    return map(this, "sin");
  }
  /** The cosine, of radians. */
  cos(): Expression<R> {
    return map(this, "cos");
  }
  /** The hyperbolic tangent. */
  tanh(): Expression<R> {
    return map(this, "tanh");
  }
  /** 1 / (1 + exp(-x)), the inverse of `logit`. */
  logistic(): Expression<R> {
    return map(this, "logistic");
  }
  /** log(x / (1 - x)). */
  logit(): Expression<R> {
    return wrap(this, this.log().sub(this.neg().log1p()).node);
  }
  /** log(1 + exp(x)), without overflow. */
  log1pExp(): Expression<R> {
    return combine(this, "logAddExp", 0);
  }
  /** log Gamma(x), for positive x. */
  logGamma(): Expression<R> {
    return map(this, "logGamma");
  }
  /** The cdf of the standard normal: the inverse of the probit. */
  normalCdf(): Expression<R> {
    return map(this, "normalCdf");
  }

  /** The sum of all the elements; or of each row, with `{ axis: 1 }`; or of each column, with 0. */
  sum<const Options extends AxisOptions = Record<never, never>>(
    options?: Options,
  ): Reduced<R, Options> {
    return wrap(this, reduce(this.trace, "sum", this.node, options));
  }
  /** The mean of all the elements, or along an axis. */
  mean<const Options extends AxisOptions = Record<never, never>>(
    options?: Options,
  ): Reduced<R, Options> {
    return wrap(this, reduce(this.trace, "mean", this.node, options));
  }
  /** The logarithm of the sum of exp(x), without overflow: over all the elements, or along an axis. */
  logSumExp<const Options extends AxisOptions = Record<never, never>>(
    options?: Options,
  ): Reduced<R, Options> {
    return wrap(this, reduce(this.trace, "logSumExp", this.node, options));
  }
  /** exp(x), scaled to sum to 1: in a vector, or with `{ axis: 1 }` in each row of a matrix. */
  softmax(): Expression<1>;
  softmax(options: AxisOptions): Expression<R>;
  softmax(options?: AxisOptions): Expression {
    return wrap(this, reduce(this.trace, "softmax", this.node, options));
  }
  /** The running sums of a vector. */
  cumsum(): Expression<1> {
    shaping.checkRank(this.trace, "cumsum", this.node, [1]);
    return this.recurrence(1);
  }

  /**
   * The vector s with s[t] = x[t] + c[0] s[t - 1] + c[1] s[t - 2] + ..., where x is this vector and s
   * is 0 before its start. A scalar `c` is one lag.
   *
   * @example
   * // GARCH(1, 1): the first variance, and then each from the one before.
   * m.concat(first, shocks.square().mul(alpha).add(omega)).recurrence(beta);
   */
  recurrence(c: Operand): Expression<1> {
    const { trace, node } = this;
    const shape = shaping.checkRank(trace, "recurrence", node, [1]);
    const lags = trace.lift("recurrence's argument", c);
    shaping.checkRank(trace, "recurrence's argument", lags, [0, 1]);
    if (trace.graph.sizeOf(lags) === 0) return wrap(this, node);
    return wrap(this, trace.graph.apply("recurrence", [node, lags], shape));
  }

  /** An element of a vector, or a row or element of a matrix. Counts from 0, or back from -1. */
  at(index: number): Expression<R extends 2 ? 1 : 0>;
  at(row: number, column: number): Expression<0>;
  at(index: number, ...rest: number[]): Expression {
    return wrap(this, shaping.pick(this.trace, this.node, [index, ...rest]));
  }
  /** The elements or rows from `start` up to, but not including, `end`. */
  slice(start: number, end?: number): Expression<R> {
    return wrap(this, shaping.sliceRows(this.trace, this.node, start, end));
  }
  /** The elements or rows at some indices, counted from 0: `effect.take(group)`. */
  take(indices: Vector): Expression<R> {
    return wrap(this, shaping.takeRows(this.trace, this.node, indices));
  }
  /** The same elements, row after row, as a vector of some length or a [rows, columns] matrix. */
  reshape<const Size extends number | readonly [number, number]>(
    size: Size,
  ): Expression<Size extends number ? 1 : 2> {
    return wrap(this, shaping.reshape(this.trace, this.node, size));
  }

  /** The inner product of two vectors. */
  dot(other: Operand): Expression<0> {
    const { trace, node } = this;
    const ids = [node, trace.lift("dot's argument", other)];
    for (const id of ids) shaping.checkRank(trace, "dot", id, [1]);
    return wrap(this, shaping.multiply(trace, "dot", ids[0], ids[1]));
  }
  /** The matrix product. A vector is a row on the left, and a column on the right. */
  matmul<T extends Operand>(other: T): Expression<ProductRank<R, RankOf<T>>> {
    const { trace, node } = this;
    return wrap(
      this,
      shaping.multiply(trace, "matmul", node, trace.lift("matmul's argument", other)),
    );
  }
  /** A matrix with its rows as columns. */
  transpose(): Expression<2> {
    return wrap(this, shaping.transpose(this.trace, this.node));
  }
  /** The diagonal of a square matrix, or the square matrix with a vector on its diagonal. */
  diagonal(): Expression<R extends 2 ? 1 : 2> {
    return wrap(this, shaping.diagonal(this.trace, this.node));
  }
  /** The lower triangular L whose L L' is this symmetric, positive definite matrix. */
  cholesky(): Expression<2> {
    const { trace, node, shape } = this;
    const side = shaping.checkSquare(trace, "cholesky", node);
    return wrap(this, trace.graph.apply("cholesky", [node], shape, { side }));
  }

  /** The elements of a vector or the rows of a matrix, as in `const [a, b] = beta`. */
  *[Symbol.iterator](): Iterator<Expression<R extends 2 ? 1 : 0>> {
    for (let i = 0; i < this.length; i++) yield this.at(i);
  }

  /** Throws where JavaScript would make NaN or text of an expression. */
  [Symbol.toPrimitive](hint: string): string {
    const description = this.trace.describe(this.node);
    if (hint === "string") return description;
    throw new InputError(
      `${description} is a formula and not a number, so operators and Math cannot use it. ` +
        "Write a.add(b), a.sub(b), a.mul(b), a.div(b), a.pow(b) and a.neg() for a + b, a - b, a * b, " +
        "a / b, a ** b and -a; m.sub(1, a) for 1 - a; and a.exp() or a.log() for Math.exp(a) or " +
        "Math.log(a). To compare or branch on values, use defineDensity",
    );
  }
}

/** The most arguments of the methods whose `length` does not say. */
const ARITIES: Record<string, number> = {
  at: 2,
  add: Infinity,
  mul: Infinity,
  max: Infinity,
  min: Infinity,
  logAddExp: Infinity,
};

// Every method is public, and so part of what a user wrote. Iterating counts as calls of `at`.
for (const [name, { value: method }] of Object.entries(
  Object.getOwnPropertyDescriptors(Expression.prototype as object),
)) {
  if (name === "constructor" || typeof method !== "function") continue;
  Object.defineProperty(Expression.prototype, name, {
    value(this: Expression, ...given: unknown[]): unknown {
      const used = usedArguments(name, given, ARITIES[name] ?? method.length);
      return this.trace.transcript.record(name, [this, ...used], () => method.apply(this, used));
    },
  });
}

function wrap<Result extends Rank>({ trace }: Expression, node: NodeId): Expression<Result> {
  return new Expression(trace, node);
}

function map<R extends Rank>(x: Expression<R>, op: PlainOperationName): Expression<R> {
  return wrap(x, x.trace.graph.map(op, x.node));
}

function combine<Result extends Rank>(
  x: Expression,
  method: PlainOperationName | "min",
  ...others: unknown[]
): Expression<Result> {
  const { trace } = x;
  const { graph } = trace;
  const pair = (a: NodeId, b: NodeId): NodeId =>
    method === "min"
      ? graph.negate(shaping.combine(trace, method, "max", graph.negate(a), graph.negate(b)))
      : shaping.combine(trace, method, method, a, b);
  const nodes = others.map((other) => trace.lift(`${method}'s argument`, other));
  return wrap(x, nodes.reduce(pair, x.node));
}

/** A caller's operand as an expression. */
export function express(trace: Trace, name: string, operand: unknown): Expression {
  return new Expression(trace, trace.lift(name, operand));
}
