/** Stands for an input that is absent, and for the adjoint of a constant. */
export const NONE = /* @__PURE__ */ new Float64Array(0);

/** A node's numbers, and the derivatives of the result with respect to them. */
export interface Buffers {
  value: Float64Array;
  adjoint: Float64Array;
}

/** One kind of node. Neither pass allocates. */
export interface Operation {
  /** Sets up `scratch` or `prepared`, once. */
  prepare?(step: Step): void;
  /** Writes `out`. */
  forward(step: Step): void;
  /** Adds to the inputs' adjoints what follows from `dout`. Skips those that are `NONE`. */
  backward(step: Step): void;
}

/**
 * An operation bound to its buffers. All operations share this one class, so that every property
 * access in them is monomorphic; and numbers pass between them in arrays, which are never boxed.
 */
export class Step {
  readonly forward: Operation["forward"];
  readonly backward: Operation["backward"];
  /** The first inputs, and their adjoints. */
  readonly a: Float64Array;
  readonly b: Float64Array;
  readonly c: Float64Array;
  readonly d: Float64Array;
  readonly da: Float64Array;
  readonly db: Float64Array;
  readonly dc: Float64Array;
  readonly dd: Float64Array;
  readonly out: Float64Array;
  readonly dout: Float64Array;
  scratch: Float64Array = NONE;
  prepared: unknown = null;

  constructor(
    operation: Operation,
    readonly inputs: Buffers[],
    output: Buffers,
    readonly integers: Int32Array = new Int32Array(0),
  ) {
    this.forward = operation.forward;
    this.backward = operation.backward;
    const first = [0, 1, 2, 3].map((i) => inputs[i] ?? { value: NONE, adjoint: NONE });
    [this.a, this.b, this.c, this.d] = first.map((input) => input.value);
    [this.da, this.db, this.dc, this.dd] = first.map((input) => input.adjoint);
    this.out = output.value;
    this.dout = output.adjoint;
    operation.prepare?.(this);
  }
}

/** Gives a step scratch space as long as its longest input. */
export function prepareScratch(step: Step): void {
  step.scratch = new Float64Array(Math.max(...step.inputs.map((input) => input.value.length)));
}

/** `values[i & mask]` is element i, or the only element of a scalar that is broadcast. */
export function maskOf(values: Float64Array): number {
  return values.length === 1 ? 0 : -1;
}

/** Adds `sign` u to an adjoint. That of a broadcast scalar gets the sum. */
export function addTo(adjoint: Float64Array, u: Float64Array, sign: number): void {
  if (adjoint.length === 1) {
    let sum = 0;
    for (let i = 0; i < u.length; i++) sum += u[i];
    adjoint[0] += sign * sum;
  } else for (let i = 0; i < adjoint.length; i++) adjoint[i] += sign * u[i];
}

/** Adds `sign` u v to an adjoint, where v may be a scalar. That of a broadcast scalar gets the sum. */
export function addProduct(
  adjoint: Float64Array,
  u: Float64Array,
  v: Float64Array,
  sign: number,
): void {
  if (adjoint.length === 1) {
    const mask = maskOf(v);
    let sum = 0;
    for (let i = 0; i < u.length; i++) sum += u[i] * v[i & mask];
    adjoint[0] += sign * sum;
  } else if (v.length === 1) {
    const factor = sign * v[0];
    for (let i = 0; i < adjoint.length; i++) adjoint[i] += factor * u[i];
  } else for (let i = 0; i < adjoint.length; i++) adjoint[i] += sign * u[i] * v[i];
}

/** Element i, or the only element of a scalar that is broadcast. For code outside the hot loops. */
export function elementAt(values: Float64Array, i: number): number {
  return values[i & maskOf(values)];
}
