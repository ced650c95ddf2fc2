import { cross, type Triple } from "../numeric/triples";
import type { Mesh } from "./space";

/** Points to the side from which a triangle's corners run anticlockwise. Twice its area long. */
export function triangleNormal({ vertices, triangles }: Mesh, triangle: number): Triple {
  const from = 3 * triangles[3 * triangle];
  const side = (corner: number): Triple => {
    const to = 3 * triangles[3 * triangle + corner];
    return [
      vertices[to] - vertices[from],
      vertices[to + 1] - vertices[from + 1],
      vertices[to + 2] - vertices[from + 2],
    ];
  };
  return cross(side(1), side(2));
}
