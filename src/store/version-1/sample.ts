import { UNNAMED } from "../../run/kept-draws";
import { type CheckpointV1, type ModelMigration, positionOf } from "./types";

/** The chains of a scalar, or a list of such trees. */
type Tree = Float64Array[] | Tree[];

function isFlatTarget({ fingerprint }: CheckpointV1): boolean {
  return fingerprint.startsWith("a target of dimension");
}

/** One chain's draws of each element in turn. */
function elementsOf(tree: Tree, chain: number): Float64Array[] {
  if (ArrayBuffer.isView(tree[0])) return [tree[chain] as Float64Array];
  return (tree as Tree[]).flatMap((branch) => elementsOf(branch, chain));
}

function join(elements: readonly Float64Array[]): Float64Array {
  const values = new Float64Array(elements.reduce((sum, { length }) => sum + length, 0));
  elements.forEach((draws, i) => values.set(draws, i * draws.length));
  return values;
}

export const SAMPLE: ModelMigration = {
  // A model's hash covered the library's formulas. With none, it is known by its log density.
  fingerprints: (run) => (isFlatTarget(run) ? { declarations: run.fingerprint } : {}),
  place: (kernel) => ({ position: positionOf(kernel) }),
  draws({ all }, run, index, fit) {
    if (isFlatTarget(run)) return { x: all };
    // Only a fit has the names.
    if (!fit) return { [UNNAMED]: all };
    const named = (part: string, trees: unknown): [string, Float64Array][] =>
      Object.entries(trees as Record<string, Tree>).map(([name, tree]) => [
        `${part}.${name}`,
        join(elementsOf(tree, index)),
      ]);
    return Object.fromEntries([
      ...named("parameters", fit.parameters ?? fit.draws),
      ...named("draws", fit.draws),
    ]);
  },
};
