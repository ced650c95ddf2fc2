import { argsort } from "./argsort";

/** How many vectors {@link SparseCholesky.solveUpper} takes at once, interleaved. */
export const LANES = 4;

/** One row of the factor: its variable, its pivot, and the later variables that it has an entry for. */
interface Row {
  variable: number;
  pivot: number;
  others: Int32Array;
  entries: Float64Array;
}

/**
 * The U with U'U = A, which is upper triangular in some order of the variables, and holds no zeros.
 * Those with the fewest neighbours come first, so a hierarchy's factor is as sparse as its matrix.
 */
export class SparseCholesky {
  private constructor(private readonly rows: readonly Row[]) {}

  /** The factor of a flat symmetric matrix, which it spoils, if that is positive definite. */
  static *of(matrix: Float64Array, size: number): Generator<void, SparseCholesky | undefined> {
    const degrees = new Float64Array(size);
    for (let i = 0; i < size; i++) {
      for (let j = 0; j < size; j++) if (matrix[i * size + j] !== 0) degrees[i]++;
      yield;
    }
    const order = argsort(degrees);
    const rows: Row[] = [];
    for (const variable of order) {
      const at = variable * size;
      const pivot = Math.sqrt(matrix[at + variable]);
      if (!(pivot > 0 && pivot < Infinity)) return undefined;
      const others = order.subarray(rows.length + 1).filter((other) => matrix[at + other] !== 0);
      const entries = new Float64Array(others.length).map((_, k) => matrix[at + others[k]] / pivot);
      subtractOuter(matrix, size, others, entries);
      rows.push({ variable, pivot, others, entries });
      yield;
    }
    return new SparseCholesky(rows);
  }

  /** Replaces each of {@link LANES} vectors by U^-1 times it. Standard normal ones get the covariance A^-1. */
  solveUpper(vectors: Float64Array): void {
    const { rows } = this;
    for (let i = rows.length - 1; i >= 0; i--) {
      const { variable, pivot, others, entries } = rows[i];
      const own = LANES * variable;
      let a = vectors[own],
        b = vectors[own + 1],
        c = vectors[own + 2],
        d = vectors[own + 3];
      for (let k = 0; k < entries.length; k++) {
        const entry = entries[k],
          at = others[k] << 2;
        a -= entry * vectors[at];
        b -= entry * vectors[at | 1];
        c -= entry * vectors[at | 2];
        d -= entry * vectors[at | 3];
      }
      vectors[own] = a / pivot;
      vectors[own + 1] = b / pivot;
      vectors[own + 2] = c / pivot;
      vectors[own + 3] = d / pivot;
    }
  }

  /** A^-1 times a vector. */
  solve(vector: Float64Array): Float64Array {
    const lanes = new Float64Array(LANES * vector.length);
    const rest = vector.slice();
    for (const { variable, pivot, others, entries } of this.rows) {
      const value = (lanes[LANES * variable] = rest[variable] / pivot);
      for (let k = 0; k < entries.length; k++) rest[others[k]] -= entries[k] * value;
    }
    this.solveUpper(lanes);
    return rest.map((_, i) => lanes[LANES * i]);
  }
}

/** Takes the outer product of a sparse vector from the entries that later rows will read. */
function subtractOuter(
  matrix: Float64Array,
  size: number,
  places: Int32Array,
  values: Float64Array,
): void {
  for (let a = 0; a < places.length; a++) {
    const row = places[a] * size,
      value = values[a];
    for (let b = a; b < places.length; b++) matrix[row + places[b]] -= value * values[b];
  }
}
