import { InputError, listSome, show } from "../input/errors";
import { type CoordinateLimits, coordinateLimits } from "./coordinate-limits";
import { nameOf } from "./guard-target";
import type { Target } from "./kernel";
import { type BlockSettings, isCustom, type Sampler } from "./sampler";

/** A block with its coordinates as indices. A single-site block becomes one for each coordinate. */
export type PlacedBlock = BlockSettings & { name: string; indices: number[] };

/** Finds the coordinates of each block in a target, and checks that none is left out. */
export function placeBlocks(blocks: readonly BlockSettings[], target: Target): PlacedBlock[] {
  const all = Array.from({ length: target.dimension }, (_, i) => i);
  const byName = indexNames(target);
  const uncovered = new Set(all);
  const placed = blocks.flatMap((block, b) => {
    const name = `blocks[${b}]`;
    const indices = (block.coordinates ?? all).flatMap((coordinate, i) => {
      const found = typeof coordinate === "string" ? byName.get(coordinate) : all[coordinate];
      if (found !== undefined) return found;
      throw new InputError(
        `${name}.coordinates[${i}] is ${show(coordinate)}, but the target's coordinates are ` +
          listSome(all.map((index) => nameOf(target, index))),
      );
    });
    const seen = new Set<number>();
    for (const index of indices) {
      if (seen.has(index)) throw new InputError(`${name} lists ${nameOf(target, index)} twice`);
      seen.add(index);
      uncovered.delete(index);
    }
    if (block.draw && target.transformed?.includes(true)) {
      throw new InputError(
        `${name} is an exact draw, but samplers see ${nameOf(target, target.transformed.indexOf(true))} ` +
          "on a transformed scale. Give the block a sampler, or sample a flat target",
      );
    }
    const groups = block.singleSite ? indices.map((index) => [index]) : [indices];
    return groups.map((group) => ({ ...block, name, indices: group }));
  });
  if (uncovered.size > 0) {
    const names = listSome([...uncovered].map((index) => nameOf(target, index)));
    throw new InputError(`no block of gibbs updates ${names}, which would never move`);
  }
  return placed;
}

/** The coordinates that each name stands for: "z[2]" is one, and "z" all of its elements. */
function indexNames(target: Target): Map<string, number[]> {
  const byName = new Map<string, number[]>();
  for (let i = 0; i < target.dimension; i++) {
    const name = String(nameOf(target, i));
    for (const key of new Set([name, name.replace(/\[[^[]*\]$/, "")])) {
      if (!byName.get(key)?.push(i)) byName.set(key, [i]);
    }
  }
  return byName;
}

/** The limits that a sampler, or the samplers of its blocks, were given. */
export function samplerLimits(sampler: Sampler, target: Target): CoordinateLimits {
  if (!isCustom(sampler) && sampler.kind === "slice") {
    return coordinateLimits(sampler.options, target.dimension);
  }
  const { lower, upper } = coordinateLimits({}, target.dimension);
  if (isCustom(sampler) || sampler.kind !== "gibbs") return { lower, upper };
  for (const { sampler: inner, indices } of placeBlocks(sampler.options.blocks, target)) {
    if (!inner) continue;
    const names = indices.map((index) => nameOf(target, index));
    const limits = samplerLimits(inner, { ...target, dimension: indices.length, names });
    indices.forEach((index, i) => {
      lower[index] = Math.max(lower[index], limits.lower[i]);
      upper[index] = Math.min(upper[index], limits.upper[i]);
    });
  }
  return { lower, upper };
}
