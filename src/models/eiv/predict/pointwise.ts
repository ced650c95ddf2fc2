import { LOG_ROOT_TWO_PI } from "../../../numeric/constants";
import { createRng } from "../../../random/rng";
import type { EivFit } from "../types";
import { GroupDraws, type Normals } from "./group-draws";
import type { FittedPoint } from "./fitted-points";

/**
 * The log density of each of a group's y given its x, draw by draw, in the data's own units.
 *
 * Importance sampling can only take a point out of a fit that counted it in full, and `robust`
 * counts a group for less. So the draws are first drawn together by as much as it spread them.
 */
export class PointwiseLikelihood {
  private readonly draws: GroupDraws;
  private readonly normals: Normals;
  /** The error of the line's height at the centre. */
  private readonly heights: Float64Array;
  private readonly narrowing: { mean: number; sd: number };
  private readonly isLog: boolean;

  constructor(fit: EivFit, g: number) {
    const { group, pairs, weight, serial } = fit.groupSummaries[g];
    const draws = (this.draws = new GroupDraws(fit, g));
    const rng = createRng(fit.seed, `height of ${group}`);
    const share = Math.min(draws.centre.share, 1 / pairs);
    this.heights = draws.slope.map(
      (_, i) => Math.sqrt(share * draws.typicalResidual(i)) * rng.normal(),
    );
    this.normals = draws.emptyNormals();
    // Uneven noise widens only the slope. Serial correlation widens the noise too.
    this.narrowing = { mean: Math.sqrt(weight), sd: serial ? Math.sqrt(weight) : 1 };
    this.isLog = fit.transform === "log";
  }

  fill({ x, y, errors }: FittedPoint, out: Float64Array): void {
    const { draws, normals, heights, narrowing } = this;
    const { means, sds } = normals;
    draws.yGivenX(x, errors, normals);
    drawTogether(means, narrowing.mean);
    drawTogether(sds, narrowing.sd);
    const value = (y - draws.centre.y) / draws.unitY;
    const constant = LOG_ROOT_TWO_PI + Math.log(draws.unitY) + (this.isLog ? y : 0);
    for (let i = 0; i < out.length; i++) {
      const z = (value - heights[i] - means[i]) / sds[i];
      out[i] = -0.5 * z * z - Math.log(sds[i]) - constant;
    }
  }
}

/** Multiplies each value's distance from the mean by `factor`. */
function drawTogether(values: Float64Array, factor: number): void {
  if (factor === 1) return;
  let mean = 0;
  for (let i = 0; i < values.length; i++) mean += values[i] / values.length;
  for (let i = 0; i < values.length; i++) values[i] = mean + factor * (values[i] - mean);
}
