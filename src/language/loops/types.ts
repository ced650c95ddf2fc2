import type { Expression, Operand } from "../expression";
import type { Rank, RankOf } from "../ranks";

/** What a loop carries: one value, or several by name. */
export type LoopState = Operand | { readonly [name: string]: Operand };

/** What a scan runs over: a vector, a matrix, several of those by name, or an array of objects. */
export type ScanRows = LoopState | readonly object[];

/** A value, or each of several, as an expression whose rank is looked up in `Ranks` by its own. */
export type Reranked<T, Ranks extends readonly [Rank, Rank, Rank]> = 0 extends 1 & T
  ? Expression
  : T extends Operand
    ? Expression<Ranks[RankOf<T>]>
    : { -readonly [Name in keyof T]: Expression<Ranks[RankOf<T[Name]>]> };

/** A state, as a loop's function gets it. */
export type StateOf<T> = Reranked<T, [0, 1, 2]>;

/** A state at every step: a scalar gives a vector, and anything else a matrix with a row a step. */
export type PathOf<T> = Reranked<T, [1, 2, 2]>;

/** One step's part of what a scan runs over. */
export type RowOf<T> = 0 extends 1 & T
  ? Expression
  : T extends Operand
    ? Reranked<T, [0, 0, 1]>
    : T extends readonly (infer Row)[]
      ? StateOf<Row>
      : Reranked<T, [0, 0, 1]>;

/** What a loop's function returns: a value, or one for each name of the state. */
export type NextOf<T> = T extends Operand ? Operand : { readonly [Name in keyof T]: Operand };

/** The options of `m.scan`. */
export interface ScanOptions<State = LoopState, Rows = ScanRows> {
  /** The state before the first step. */
  initial: State;
  /** There is a step for each element of a vector, or row of a matrix. */
  over: Rows;
}

/** The options of `m.ode`. */
export interface OdeOptions<State = LoopState> {
  /** The state at `start`. */
  initial: State;
  /** 0 by default. */
  start?: number | Expression;
  /** When the state is wanted. None may be before `start`. */
  times: Operand;
  /** The error allowed in a step, as a share of each state: 1e-6 by default. */
  relativeTolerance?: number;
  /**
   * Added to that. By default 1e-12 of each state's own largest size, and less for a state that fades
   * away without changing sign.
   */
  absoluteTolerance?: number;
  /** Times at which the solver stops and starts afresh, as where an input jumps. It finds most by itself. */
  breaks?: Operand;
  /** The longest step. By default 1/16 of the span if the slope depends on time, and else unlimited. */
  maxStep?: number;
  /** The steps that one solution may try, beyond one for each time: 10,000 by default. */
  maxSteps?: number;
}

/** The options of `m.hmm`. */
export interface HmmOptions {
  /** The states' relative probabilities at the first step. */
  initial: Operand;
  /** Row i has the probabilities of the state that follows state i. */
  transition: Operand;
  /** Steps x states: the log density of each step's data, if it were in each state. */
  logEmissions: Operand;
}

/** The methods of a model's builder for what unfolds in time. */
export interface LoopMethods {
  /**
   * The state after each step, where `next` gives a state from the one before and that step's row.
   * `next` runs once, on formulas.
   *
   * @example
   * const level = m.scan({ initial: 0, over: y }, (old, value) => old.add(value.sub(old).mul(gain)));
   */
  scan<State extends LoopState, Rows extends ScanRows>(
    options: ScanOptions<State, Rows>,
    next: (state: StateOf<State>, row: RowOf<Rows>) => NextOf<State>,
  ): PathOf<State>;
  /**
   * The solution of d state / dt = slope(t, state), with a row for each time. `slope` runs once, on formulas.
   *
   * @example
   * m.ode({ initial: [dose, 0], times }, (t, [gut, blood]) => [gut.mul(ka).neg(), gut.mul(ka).sub(blood.mul(ke))]);
   */
  ode<State extends LoopState>(
    options: OdeOptions<State>,
    slope: (t: Expression<0>, state: StateOf<State>) => NextOf<State>,
  ): PathOf<State>;
  /**
   * Adds the likelihood of a hidden Markov model, summed over all its paths. Returns the probability of
   * each state at each step, given all the data: steps x states.
   */
  hmm(name: string, options: HmmOptions): Expression<2>;
}
