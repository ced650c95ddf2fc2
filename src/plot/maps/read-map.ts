import { isArrayView, readList, type Vector } from "../../input/arrays";
import { isList } from "../../input/check";
import { InputError, show } from "../../input/errors";
import { readChain } from "../../diagnostics/chains";
import type { CoefficientMaps, PosteriorMaps } from "../../models/stm/types";
import { checkSpace, type Lattice, type Space } from "../../spatial/space";
import type { ThresholdOptions } from "../options";

/** Returns `space` if it is a lattice of at most three dimensions. */
export function readLattice(space: Space): Lattice {
  const checked = checkSpace("space", space);
  if (checked.kind === "lattice" && checked.shape.length <= 3) return checked;
  const found =
    checked.kind === "lattice" ? `has shape ${checked.shape.join(" x ")}` : `is a ${checked.kind}`;
  throw new InputError(`space must be a lattice of at most 3 dimensions to be drawn, but ${found}`);
}

/** A value for each location. It may be the caller's own array: never write. */
export function readMap(name: string, map: Vector, space: Lattice): Float64Array {
  const { length } = readList(name, map);
  if (length === space.size) return readChain(name, map);
  throw new InputError(`${name} has ${length} values, but the space has ${space.size} locations`);
}

/** Whether `map` is one map, and not a fit's set of them. */
export function isOneMap(map: Vector | PosteriorMaps): map is Vector {
  return isList(map) || isArrayView(map) || (map as PosteriorMaps)?.mean === undefined;
}

/** A fit's maps of one parameter, with the maps that only a coefficient has as optional. */
export function checkMaps(maps: PosteriorMaps): PosteriorMaps & Partial<CoefficientMaps> {
  if (!isOneMap(maps)) return maps;
  throw new InputError(
    `maps must be a fit's maps, such as fit.maps.beta.age, but is ${show(maps)}`,
  );
}

/** Whether there is a `z` to show. The intercept is not tested, so its `z` is all NaN. */
export function isTested({ z }: Partial<CoefficientMaps>): boolean {
  return z !== undefined && Array.from(readList("maps.z", z)).some((score) => !Number.isNaN(score));
}

/** A threshold on corrected p-values. */
export interface Threshold {
  level: number;
  pFwe: Float64Array;
}

/** The threshold that applies, if any. A `pFwe` of nothing but NaN, as when it was skipped, is none. */
export function readThreshold(
  given: Vector | undefined,
  { threshold }: ThresholdOptions,
  space: Lattice,
): Threshold | undefined {
  if (threshold === false) return undefined;
  const level = threshold ?? 0.05;
  const pFwe = given === undefined ? undefined : readMap("pFwe", given, space);
  if (pFwe?.some(Number.isFinite)) return { level, pFwe };
  if (threshold === undefined) return undefined;
  throw new InputError(`threshold is ${threshold}, but there is no pFwe to apply it to`);
}
