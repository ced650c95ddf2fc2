import { cholesky } from "../../numeric/cholesky";
import type { Climb, Objective } from "../../numeric/climb";
import { curvatureAt } from "../../numeric/curvature";

/** The share of each coordinate's sd that its curvature is measured over. */
const SHARE = 0.01;

/**
 * The lower Cholesky factor of minus the Hessian, if it has one. A climb's guess at the sds can be far
 * out, so a first measure gives the scales for a second.
 */
export function factorCurvature(
  objective: Objective,
  { position, variances }: Pick<Climb, "position" | "variances">,
): Float64Array | undefined {
  const size = position.length;
  const rough = curvatureAt(objective, { position, variances }, SHARE ** 2);
  const scales = variances.map((guess, i) => {
    const curvature = rough[i * (size + 1)];
    return curvature > 0 && curvature < Infinity ? 1 / curvature : guess;
  });
  const factor = curvatureAt(objective, { position, variances: scales }, SHARE);
  return cholesky(factor, size) ? factor : undefined;
}
