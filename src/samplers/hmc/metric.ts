import { multiplyLower, multiplyLowerTransposed } from "../../numeric/cholesky";

/** An axis of an ellipsoid. Its direction is a unit vector. */
export interface PrincipalAxis {
  direction: Float64Array;
  length: number;
}

/** The matrix A of a {@link Metric}, as plain data. `scale` is always there; a dense `factor` takes its place. */
export interface MetricRoot {
  readonly scale: Float64Array;
  /** Lower triangular, row after row. */
  readonly factor?: Float64Array;
  /** Orthogonal axes of the scaled target that are not of length 1. */
  readonly axes?: PrincipalAxis[];
}

/**
 * A matrix A such that the target is about a standard normal in z, where x = A z. Momenta and forces
 * are kept in z, where the kinetic energy is p'p / 2; the inverse mass matrix in x is A A'.
 */
export interface Metric {
  /** Writes A `momentum`. */
  velocity(momentum: Float64Array, out: Float64Array): void;
  /** Writes A' `gradient`. */
  force(gradient: Float64Array, out: Float64Array): void;
}

export function createMetric({ scale, factor, axes }: MetricRoot): Metric {
  if (factor) return new DenseMetric(factor, scale.length);
  return axes ? new LowRankMetric(scale, axes) : new DiagonalMetric(scale);
}

class DiagonalMetric implements Metric {
  constructor(private readonly scale: Float64Array) {}

  velocity(momentum: Float64Array, out: Float64Array): void {
    multiplyEach(this.scale, momentum, out);
  }

  force(gradient: Float64Array, out: Float64Array): void {
    multiplyEach(this.scale, gradient, out);
  }
}

class DenseMetric implements Metric {
  constructor(
    private readonly factor: Float64Array,
    private readonly size: number,
  ) {}

  velocity(momentum: Float64Array, out: Float64Array): void {
    multiplyLower(this.factor, this.size, momentum, out);
  }

  force(gradient: Float64Array, out: Float64Array): void {
    multiplyLowerTransposed(this.factor, this.size, gradient, out);
  }
}

/** A = diag(scale) (I + sum of (length - 1) u u' over the axes). */
class LowRankMetric implements Metric {
  constructor(
    private readonly scale: Float64Array,
    private readonly axes: readonly PrincipalAxis[],
  ) {}

  velocity(momentum: Float64Array, out: Float64Array): void {
    out.set(momentum);
    for (let k = 0; k < this.axes.length; k++) stretch(out, this.axes[k]);
    multiplyEach(this.scale, out, out);
  }

  /** In reverse order, which makes this the exact transpose even if the axes are not quite orthogonal. */
  force(gradient: Float64Array, out: Float64Array): void {
    multiplyEach(this.scale, gradient, out);
    for (let k = this.axes.length - 1; k >= 0; k--) stretch(out, this.axes[k]);
  }
}

function multiplyEach(scale: Float64Array, vector: Float64Array, out: Float64Array): void {
  for (let i = 0; i < out.length; i++) out[i] = scale[i] * vector[i];
}

function stretch(vector: Float64Array, { direction, length }: PrincipalAxis): void {
  let along = 0;
  for (let i = 0; i < vector.length; i++) along += direction[i] * vector[i];
  along *= length - 1;
  for (let i = 0; i < vector.length; i++) vector[i] += along * direction[i];
}
