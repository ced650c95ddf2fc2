import { cross, type Triple } from "../../numeric/triples";
import type { Extent } from "../axis";
import { SIDES } from "../maps/geometry";
import type { Hemisphere } from "./hemispheres";

/** The directions from the mesh to the eye, where x, y and z grow to the right, front and top. */
const EYES = {
  left: [-1, 0, 0],
  right: [1, 0, 0],
  anterior: [0, 1, 0],
  posterior: [0, -1, 0],
  dorsal: [0, 0, 1],
  ventral: [0, 0, -1],
} satisfies Record<string, Triple>;

/** Where a mesh is seen from. */
export type SurfaceView = "lateral" | "medial" | keyof typeof EYES;

export const VIEWS = ["lateral", "medial", ...Object.keys(EYES)] as SurfaceView[];

/** An eye far away. Its directions are right-handed, so nothing is seen in a mirror. */
export interface Camera {
  right: Triple;
  up: Triple;
  eye: Triple;
}

/** @param hemisphere Needed for the lateral and medial views. */
export function cameraFor(view: SurfaceView, hemisphere?: Hemisphere): Camera {
  if (view === "lateral" || view === "medial") {
    return cameraFor((view === "lateral") === (hemisphere === "left") ? "left" : "right");
  }
  const eye = EYES[view];
  const up: Triple = eye[2] === 0 ? [0, 0, 1] : [0, 1, 0];
  return { right: cross(up, eye), up, eye };
}

/** The one view that shows a flat mesh, with its coordinates growing to the right and upward. */
export function faceOf(box: readonly Extent[]): SurfaceView | undefined {
  const sides = box.map(([low, high]) => high - low);
  const thin = sides.findLastIndex((side) => side <= 0.01 * Math.max(...sides));
  return (["right", "posterior", "dorsal"] as const)[thin];
}

/** The axis that a direction lies along. */
export function axisAlong(direction: Triple): number {
  return direction.findIndex(Boolean);
}

/** The anatomical directions of a picture's left and right edge. */
export function sidesOf({ right }: Camera): string {
  const [low, high] = SIDES[axisAlong(right)];
  return right[axisAlong(right)] > 0 ? low + high : high + low;
}

/** A view in terms of the mesh's own axes, such as "from −x". */
export function nameByAxis({ eye }: Camera): string {
  return `from ${eye[axisAlong(eye)] > 0 ? "+" : "−"}${"xyz"[axisAlong(eye)]}`;
}
