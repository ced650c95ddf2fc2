import { type Loo, looByObservation, sumWithError } from "../../../diagnostics/loo";
import { LOG_ROOT_TWO_PI } from "../../../numeric/constants";
import { createRng } from "../../../random/rng";
import type { Pairs } from "../data/pairs";
import { residualVariance } from "../likelihood";
import { drawsOfGroup } from "../predict/group-draws";
import type { EivFit } from "../types";

/** Rows between chances to cancel. */
const BATCH = 100;

/**
 * PSIS-LOO of y given x, for the rows that an untempered `fit` was made from, sorted by group. Under
 * a log transform the densities are still those of y itself.
 */
export async function scorePredictions(
  fit: EivFit,
  { x, y, group, labels }: Pairs,
  breathe: () => Promise<void>,
): Promise<Loo> {
  const rng = createRng(fit.seed, "scorePredictions");
  const count = fit.draws.slope.length * fit.draws.slope[0].length;
  const places = new Map(fit.groups.map((label, g) => [label, g]));
  const isLog = fit.transform === "log";
  // Draw by draw, y given x is normal about height + gain (x - centre) in the present group.
  const [height, gain, sd, logPeak] = [0, 1, 2, 3].map(() => new Float64Array(count));
  let centre = NaN;
  const enter = (g: number): void => {
    const { slope, varTrue, varX, varY, centreX, centreY, centreShare } = drawsOfGroup(fit, g);
    centre = centreX;
    for (let i = 0; i < count; i++) {
      gain[i] = slope[i] * (varTrue[i] / (varTrue[i] + varX[i]));
      sd[i] = Math.sqrt(residualVariance(slope[i], varTrue[i], varX[i], varY[i]));
      height[i] = centreY + sd[i] * Math.sqrt(centreShare) * rng.normal();
      logPeak[i] = -Math.log(sd[i]) - LOG_ROOT_TWO_PI;
    }
  };
  const fill = (row: number, logLik: Float64Array): void => {
    if (group[row] !== group[row - 1]) enter(places.get(labels[group[row]])!);
    const dx = (isLog ? Math.log(x[row]) : x[row]) - centre;
    const value = isLog ? Math.log(y[row]) : y[row];
    const logJacobian = isLog ? -value : 0;
    for (let i = 0; i < count; i++) {
      const z = (value - height[i] - gain[i] * dx) / sd[i];
      logLik[i] = logPeak[i] - 0.5 * z * z + logJacobian;
    }
  };

  const [elpd, pLoo, paretoK] = [0, 1, 2].map(() => new Float64Array(x.length));
  const unreliable: number[] = [];
  for (let first = 0; first < x.length; first += BATCH) {
    const size = Math.min(BATCH, x.length - first);
    const batch = looByObservation(count, size, (i, logLik) => fill(first + i, logLik));
    elpd.set(batch.pointwise.elpd, first);
    pLoo.set(batch.pointwise.pLoo, first);
    paretoK.set(batch.pointwise.paretoK, first);
    unreliable.push(...batch.unreliable.map((i) => first + i));
    await breathe();
  }
  const { total, se } = sumWithError(elpd);
  const pointwise = { elpd, pLoo, paretoK };
  return { elpd: total, se, pLoo: sumWithError(pLoo).total, pointwise, unreliable };
}
