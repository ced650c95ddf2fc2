/** A triangulated surface, in the form that `mesh` takes. Plain data. */
export interface Surface {
  /** x, y and z of each vertex in turn. */
  vertices: Float64Array;
  /** The three vertices of each triangle in turn, counted from 0. */
  triangles: Int32Array;
}
