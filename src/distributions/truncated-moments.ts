import { gaussLegendreMean } from "../numeric/gauss-legendre";
import type { Distribution } from "./distribution";

/** In interquartile ranges from the peak: the first panel's width, and where a tail is a pure power. */
const FIRST_PANEL = 2 ** -40;
const LAST_PANEL = 2 ** 60;

/** The integral of `f` from 0 to `end`, over panels that double in width. */
function integrateOutward(f: (u: number) => number, end: number): number {
  let [sum, panel, previous] = [0, 0, 0];
  for (let from = 0, to = FIRST_PANEL; from < end; from = to, to *= 2) {
    // Under a power law, the panels that remain are a geometric series.
    if (end === Infinity && to > LAST_PANEL) {
      return panel === 0 ? sum : sum + (panel * panel) / (previous - panel);
    }
    const stop = Math.min(to, end);
    [previous, panel] = [panel, (stop - from) * gaussLegendreMean(f, from, stop)];
    sum += panel;
  }
  return sum;
}

/** The mean and sd of `kept`, which is the single-peaked `base` within limits. */
export function truncatedMoments(
  base: Distribution,
  kept: Pick<Distribution, "support" | "logpdf" | "quantile">,
): { mean: number; sd: number } {
  const [min, max] = kept.support;
  if (min === -Infinity && max === Infinity) return { mean: base.mean, sd: base.sd };
  const bounded = Number.isFinite(min) && Number.isFinite(max);
  if (!bounded && Number.isNaN(base.mean)) {
    return { mean: max === Infinity ? Infinity : -Infinity, sd: Infinity };
  }
  const peak = Math.min(Math.max(base.quantile(0.5), min), max);
  // Rounding can make the quartiles equal, but not closer than this.
  const unit = Math.max(kept.quantile(0.75) - kept.quantile(0.25), Math.abs(peak) * Number.EPSILON);
  const moment = (power: number, sign: number): number =>
    integrateOutward(
      (u) => Math.exp(power * Math.log(u) + kept.logpdf(peak + sign * unit * u) + Math.log(unit)),
      (sign > 0 ? max - peak : peak - min) / unit,
    );
  const shift = moment(1, 1) - moment(1, -1);
  const finiteSd = bounded || Number.isFinite(base.sd);
  return {
    mean: peak + unit * shift,
    sd: finiteSd ? unit * Math.sqrt(moment(2, 1) + moment(2, -1) - shift * shift) : Infinity,
  };
}
