import type { Chains } from "../diagnostics/chains";
import type { Shape } from "../graph/node";
import type { DrawsOfRank, Rank } from "../language/ranks";

/** Draws by name, where the type checker does not know the names. */
export type NamedDraws = Record<string, DrawsOfRank<Rank>>;

/** The draws of values that lie one after another in the columns of a table. */
export function splitColumns(
  values: readonly { shape: Shape }[],
  column: (index: number) => Chains,
): DrawsOfRank<Rank>[] {
  let next = 0;
  const take = (length: number): Chains[] => Array.from({ length }, () => column(next++));
  return values.map(({ shape }) => {
    if (shape.length === 2) return Array.from({ length: shape[0] }, () => take(shape[1]));
    return shape.length === 1 ? take(shape[0]) : column(next++);
  });
}
