import { LONG_VECTOR } from "../../numeric/vectors";

/** A node's numbers, and the derivatives of the result with respect to them. */
export interface Buffers {
  value: Float64Array;
  /** Empty for a constant, and for every node if no gradient was asked for. */
  adjoint: Float64Array;
}

/** Evaluates one program, and its gradient in reverse mode. Neither pass allocates. */
export interface Evaluator {
  /** The same buffers for the evaluator's whole life, one pair for each root of the program. */
  readonly roots: readonly Buffers[];
  /** Brings the roots' values up to date with `x`. */
  forward(x: Float64Array): void;
  /**
   * Writes the gradient, at the last `x`, of the roots' values weighted by what the caller has added
   * to their adjoints. Then clears the adjoints.
   */
  backward(gradient: Float64Array): void;
}

export interface EvaluatorOptions {
  /** Allocates adjoints, for `backward`. */
  gradient?: boolean;
  /** Fills `out` at a "draw" node, given the values of its inputs. */
  draw?(variable: number, inputs: Float64Array[], out: Float64Array): void;
}

/** Writes the values of all the roots, one after another. */
export function copyRoots({ roots }: Evaluator, row: Float64Array): void {
  for (let k = 0, at = 0; k < roots.length; k++) {
    const { value } = roots[k];
    if (value.length > LONG_VECTOR) row.set(value, at);
    else for (let i = 0; i < value.length; i++) row[at + i] = value[i];
    at += value.length;
  }
}
