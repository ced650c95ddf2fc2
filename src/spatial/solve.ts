import type { Laplacian } from "./laplacian";

/** Systems solved at once. Their values at a location fill one cache line, and H is read once. */
export const BLOCK = 8;

/** The matrix A = diag(ridge) + coupling H, with every ridge above 0. Plain data. */
export interface RidgeSystem {
  laplacian: Laplacian;
  ridge: Float64Array;
  coupling: number;
}

/** Over-relaxation of the preconditioner. Any value from 0 to 2 gives the same solution. */
const RELAXATION = 1.5;

const MAX_ITERATIONS = 20_000;

/**
 * Solves A x = b for BLOCK right-hand sides, where `b[BLOCK d + j]` is location d of system j.
 * Overwrites `b`, and yields after each pass over the matrix.
 *
 * Conjugate gradients, preconditioned by symmetric over-relaxation. Write A = D + L + L' and
 * E = D / relaxation. The iteration runs on (E + L)^-1 A (E + L')^-1, whose product with a vector
 * takes only the two triangular solves (Eisenstat's trick), so preconditioning is free.
 *
 * @param tolerance The factor by which each system's preconditioned residual must fall.
 */
export function* solveBlock(
  system: RidgeSystem,
  b: Float64Array,
  tolerance: number,
): Generator<void, Float64Array> {
  const { laplacian, ridge, coupling } = system;
  const pivot = ridge.map((own, d) => (own + coupling * laplacian.diagonal[d]) / RELAXATION);
  const triangles = new Triangles(system, pivot);
  const residual = b;
  const [x, direction, back, image] = [0, 1, 2, 3].map(() => new Float64Array(b.length));
  const [step, momentum] = [0, 1].map(() => new Float64Array(BLOCK));

  triangles.solve(residual, "lower");
  let norms = advance(x, residual, back, image, pivot, step);
  const goals = norms.map((norm) => norm * tolerance * tolerance);
  for (let iteration = 0; norms.some((norm, j) => norm > goals[j]); iteration++) {
    if (iteration === MAX_ITERATIONS) throw new Error("conjugate gradients did not converge");
    for (let i = 0; i < b.length; i++) {
      back[i] = direction[i] = pivot[i >> 3] * residual[i] + momentum[i & 7] * direction[i];
    }
    triangles.solve(back, "upper");
    yield;
    // A = (E + L) + (E + L') - (2 - relaxation) E.
    for (let i = 0; i < b.length; i++) {
      image[i] = direction[i] - (2 - RELAXATION) * pivot[i >> 3] * back[i];
    }
    triangles.solve(image, "lower");
    yield;
    const curvature = new Float64Array(BLOCK);
    for (let i = 0; i < b.length; i++) curvature[i & 7] += direction[i] * (image[i] += back[i]);
    // A system that has converged stays put, so none depends on the others in its block.
    for (let j = 0; j < BLOCK; j++) step[j] = norms[j] > goals[j] ? norms[j] / curvature[j] : 0;
    const next = advance(x, residual, back, image, pivot, step);
    for (let j = 0; j < BLOCK; j++) momentum[j] = step[j] > 0 ? next[j] / norms[j] : 0;
    norms = next;
  }
  return x;
}

/** Takes each system's step, and returns r' E r for its new residual. */
function advance(
  x: Float64Array,
  residual: Float64Array,
  back: Float64Array,
  image: Float64Array,
  pivot: Float64Array,
  step: Float64Array,
): Float64Array {
  const norms = new Float64Array(BLOCK);
  for (let i = 0; i < x.length; i++) {
    x[i] += step[i & 7] * back[i];
    const r = (residual[i] -= step[i & 7] * image[i]);
    norms[i & 7] += pivot[i >> 3] * r * r;
  }
  return norms;
}

/** The matrices E + L and E + L'. */
class Triangles {
  /** Where each row of H passes the diagonal. */
  private readonly middle: Int32Array;

  constructor(
    private readonly system: RidgeSystem,
    private readonly pivot: Float64Array,
  ) {
    const { size, rowStart, neighbours } = system.laplacian;
    this.middle = rowStart.slice(0, size).map((at, d) => {
      while (at < rowStart[d + 1] && neighbours[at] < d) at++;
      return at;
    });
  }

  /** Solves a block in place. The eight sums are written out to keep them in registers. */
  solve(v: Float64Array, half: "lower" | "upper"): void {
    const { middle, pivot } = this;
    const { size, rowStart, neighbours, weights } = this.system.laplacian;
    const { coupling } = this.system;
    const isLower = half === "lower";
    const starts = isLower ? rowStart : middle;
    const ends = isLower ? middle : rowStart.subarray(1);
    for (let count = 0; count < size; count++) {
      const d = isLower ? count : size - 1 - count;
      // prettier-ignore
      let s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0;
      for (let at = starts[d], end = ends[d]; at < end; at++) {
        const weight = weights[at];
        const from = neighbours[at] << 3;
        s0 += weight * v[from];
        s1 += weight * v[from | 1];
        s2 += weight * v[from | 2];
        s3 += weight * v[from | 3];
        s4 += weight * v[from | 4];
        s5 += weight * v[from | 5];
        s6 += weight * v[from | 6];
        s7 += weight * v[from | 7];
      }
      const to = d << 3;
      const inverse = 1 / pivot[d];
      v[to] = (v[to] + coupling * s0) * inverse;
      v[to | 1] = (v[to | 1] + coupling * s1) * inverse;
      v[to | 2] = (v[to | 2] + coupling * s2) * inverse;
      v[to | 3] = (v[to | 3] + coupling * s3) * inverse;
      v[to | 4] = (v[to | 4] + coupling * s4) * inverse;
      v[to | 5] = (v[to | 5] + coupling * s5) * inverse;
      v[to | 6] = (v[to | 6] + coupling * s6) * inverse;
      v[to | 7] = (v[to | 7] + coupling * s7) * inverse;
    }
  }
}
