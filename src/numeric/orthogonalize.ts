import { dot, removeComponent } from "./vectors";

/** A vector depends on others if less than this share of its length is new. */
export const DEPENDENT = 1e-6;

/**
 * Takes from `vector` its part in the span of an orthonormal basis, and returns the length left.
 * One pass of Gram-Schmidt leaves rounding errors in proportion to what it removed, so a second
 * follows whenever the first has removed most of the vector.
 *
 * @param components Has the size of each part that is removed added to it.
 */
export function orthogonalize(
  vector: Float64Array,
  basis: readonly Float64Array[],
  components?: Float64Array,
): number {
  let left = 0;
  for (let pass = 0; pass < 2; pass++) {
    let removed = 0;
    for (let k = 0; k < basis.length; k++) {
      const along = removeComponent(vector, basis[k]);
      removed += along * along;
      if (components) components[k] += along;
    }
    left = dot(vector, vector);
    if (left >= removed) break;
  }
  return Math.sqrt(left);
}

/**
 * Turns `vector`, in place, into the next member of an orthonormal basis, unless it depends on the
 * members so far. Returns the length of its new part, or 0 if it was not added.
 *
 * @param size What the new part is judged against, if the vector may be all rounding error.
 */
export function extendBasis(
  basis: Float64Array[],
  vector: Float64Array,
  size = Math.sqrt(dot(vector, vector)),
  components?: Float64Array,
): number {
  const length = orthogonalize(vector, basis, components);
  if (!(length > DEPENDENT * size)) return 0;
  for (let i = 0; i < vector.length; i++) vector[i] /= length;
  basis.push(vector);
  return length;
}

/** An orthonormal basis of the span of `vectors`, which it overwrites. Dependent ones are dropped. */
export function orthonormalize(vectors: readonly Float64Array[], size?: number): Float64Array[] {
  const basis: Float64Array[] = [];
  for (const vector of vectors) extendBasis(basis, vector, size);
  return basis;
}
