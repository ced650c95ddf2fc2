import type { Combined, Expression } from "./expression";
import type { Operand, ProductRank, Rank, RankOf, VariableRank } from "./ranks";

/** Bounds on a variable. They may be infinite, and may depend on other parameters. */
export interface Bounds {
  lower?: Operand;
  upper?: Operand;
}

/** What any variable may be declared with. */
export interface VariableOptions {
  /** A vector's length, or a matrix's [rows, columns]. By default, that of the other options. */
  size?: number | readonly [number, number];
  /** Data that have this distribution. Without them, the variable is a parameter. */
  observed?: Operand;
  /** Keeps the elements of a vector in increasing order. */
  ordered?: boolean;
}

/** The arguments of the families that `lower` and `upper` can truncate. */
export interface TruncatableFamilies {
  /** Takes the sd, not the variance. */
  normal: { mean: Operand; sd: Operand };
  /** The absolute value of a normal with mean 0. */
  halfNormal: { sd: Operand };
  /** Its logarithm is normal. */
  logNormal: { meanLog: Operand; sdLog: Operand };
  /** `location` is 0 by default. */
  cauchy: { location?: Operand; scale: Operand };
  /** Its values start at `location`. */
  halfCauchy: { location?: Operand; scale: Operand };
  /** `location` is 0 and `scale` 1 by default. */
  studentT: { df: Operand; location?: Operand; scale?: Operand };
  /** Its mean is 1 / rate. */
  exponential: { rate: Operand };
  /** Its mean is shape / rate. */
  gamma: { shape: Operand; rate: Operand };
  /** Its mean is alpha / (alpha + beta). */
  beta: { alpha: Operand; beta: Operand };
}

/** The arguments of each family of distributions of one number. */
export interface Families extends TruncatableFamilies {
  /** The double exponential. `location` is 0 by default. */
  laplace: { location?: Operand; scale: Operand };
  /** Its reciprocal is gamma, with `scale` as the rate. */
  inverseGamma: { shape: Operand; scale: Operand };
  /** Flat from `min` to `max`. */
  uniform: { min: Operand; max: Operand };
  /** 0 or 1. It must be observed. */
  bernoulli: { probability: Operand } | { logit: Operand };
  /** Successes out of `trials`. It must be observed. */
  binomial: { trials: Operand } & Families["bernoulli"];
  /** A count whose mean is the rate. It must be observed. */
  poisson: { rate: Operand } | { logRate: Operand };
  /** Its variance is mean + mean^2 / shape. */
  negativeBinomial: { shape: Operand } & ({ mean: Operand } | { logMean: Operand });
}

/** A family's arguments, with limits if it takes them. */
export type FamilyOptions<Name extends keyof Families> = Families[Name] &
  (Name extends keyof TruncatableFamilies ? Bounds : unknown);

/** The arguments of a multivariate normal: `cholesky` is the covariance's lower triangular factor. */
export type NormalVectorOptions = { mean: Operand } & (
  { covariance: Operand } | { cholesky: Operand }
);

/** One distribution of a mixture, such as `{ family: "normal", mean, sd }`. */
export type MixtureComponent = {
  [Name in keyof Families]: { family: Name } & Families[Name];
}[keyof Families];

/** For each family, a function that declares a variable: `m.normal("mu", { mean: 0, sd: 5 })`. */
export type Declarations = {
  [Name in keyof Families]: <const Options extends FamilyOptions<Name> & VariableOptions>(
    name: string,
    options: Options,
  ) => Expression<VariableRank<Options>>;
};

/** What a model's function is given, to declare its variables with. */
export interface ModelBuilder extends Declarations {
  /** A parameter whose prior is flat between its limits, and improper if it lacks either. */
  flat<const Options extends Bounds & Omit<VariableOptions, "observed"> = Record<never, never>>(
    name: string,
    options?: Options,
  ): Expression<VariableRank<Options>>;
  /** A normal vector, or a matrix whose rows are independent normal vectors. */
  multivariateNormal<const Options extends NormalVectorOptions & Omit<VariableOptions, "ordered">>(
    name: string,
    options: Options,
  ): Expression<
    Exclude<VariableRank<Omit<Options, "covariance" | "cholesky"> & { row: number[] }>, 0>
  >;
  /** Positive shares that sum to 1. A concentration of 1 is flat. */
  dirichlet<const Options extends { concentration: Operand; size?: number; observed?: Operand }>(
    name: string,
    options: Options,
  ): Expression<VariableRank<Options>>;
  /** Data whose every element comes from one of the components, chosen in proportion to the weights. */
  mixture<T extends Operand>(
    name: string,
    options: { weights: Operand; components: readonly MixtureComponent[]; observed: T },
  ): Expression<RankOf<T>>;

  /** Adds the sum of an expression's elements to the log density. */
  addLogDensity(terms: Operand): void;
  /** The same for a likelihood of your own, with one element an observation, which `loo` can use. */
  addLogLikelihood(name: string, terms: Operand): void;
  /** The log density of each element, as an expression that is not added to the model's. */
  logpdf: {
    [Name in keyof Families]: <T extends Operand, const Options extends FamilyOptions<Name>>(
      value: T,
      options: Options,
    ) => Combined<VariableRank<Options>, T>;
  } & {
    /** The log density of a normal vector, or of each row of a matrix. */
    multivariateNormal<T extends Operand>(
      value: T,
      options: NormalVectorOptions,
    ): Expression<ProductRank<RankOf<T>, 1>>;
  };
  /** The log probability of a value between `lower` and `upper`, as for censored data. */
  logProbability: {
    [Name in keyof TruncatableFamilies]: <const Options extends FamilyOptions<Name>>(
      options: Options,
    ) => Expression<VariableRank<Options>>;
  };

  /** Numbers, or an array of expressions, as an expression: `m.of(x).log()`, `m.of([[a, b], [b, c]])`. */
  of<T extends Operand>(value: T): Expression<RankOf<T>>;
  /** a + b, where either may be plain data. */
  add<A extends Operand, B extends Operand>(a: A, b: B): Combined<RankOf<A>, B>;
  /** a - b, where either may be plain data. */
  sub<A extends Operand, B extends Operand>(a: A, b: B): Combined<RankOf<A>, B>;
  /** a times b, element by element. */
  mul<A extends Operand, B extends Operand>(a: A, b: B): Combined<RankOf<A>, B>;
  /** a / b, element by element. */
  div<A extends Operand, B extends Operand>(a: A, b: B): Combined<RankOf<A>, B>;
  /** The matrix product: `m.matmul(rows, beta)`. */
  matmul<A extends Operand, B extends Operand>(
    a: A,
    b: B,
  ): Expression<ProductRank<MatrixRank<A>, RankOf<B>>>;
  /** Scalars and vectors end to end. */
  concat(...parts: Operand[]): Expression<1>;
  /** The identity matrix. */
  identity(size: number): Expression<2>;
}

/** On the left of a product, data of unknown rank are taken for a matrix. */
type MatrixRank<T> = (0 extends 1 & T ? 2 : T extends { stride: unknown } ? 2 : RankOf<T>) & Rank;
