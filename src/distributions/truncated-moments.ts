import { gaussLegendreMean } from "../numeric/gauss-legendre";
import { log1mExp, log1pExp } from "../numeric/log-scale";
import type { Distribution } from "./distribution";

/** The first panel's share of the interquartile range, or of the way in from a limit. */
const FIRST_PANEL = 2 ** -40;
/** A panel with more counts than this is integrated, and not summed. */
const MAX_TERMS = 1024;
/** The log of a share of a sum that rounding loses. */
const NEGLIGIBLE = -42;

/** log P(the value lies further than u from the centre, on one side). It never rises. */
type LogTail = (u: number) => number;

/** The log of the integral of power u^(power - 1) exp(logTail(u)) between two points. */
type LogPanel = (logTail: LogTail, power: number, from: number, to: number) => number;

const smoothPanel: LogPanel = (logTail, power, from, to) => {
  const level = logTail(from);
  if (level === -Infinity) return level;
  const relative = (u: number): number => (u / to) ** (power - 1) * Math.exp(logTail(u) - level);
  const mean = gaussLegendreMean(relative, from, to);
  return level + (power - 1) * Math.log(to) + Math.log(to - from) + Math.log(power * mean);
};

/** The tail of a count is level between whole numbers, and `from` and `to` are whole. */
const countPanel: LogPanel = (logTail, power, from, to) => {
  if (to - from > MAX_TERMS) {
    // The line through the middles of the steps has nearly their area, and is nearly smooth.
    const line = (u: number): number => {
      const k = Math.floor(u - 0.5);
      const [before, after] = [logTail(k), logTail(k + 1)];
      return after === -Infinity ? before : before + (u - 0.5 - k) * (after - before);
    };
    return smoothPanel(line, power, from, to);
  }
  const level = logTail(from);
  if (level === -Infinity) return level;
  let sum = 0;
  for (let j = 0; j < to - from; j++)
    sum += (power === 1 ? 1 : 2 * (from + j) + 1) * Math.exp(logTail(from + j) - level);
  return level + Math.log(sum);
};

function logAddExp(a: number, b: number): number {
  return b === -Infinity ? a : Math.max(a, b) + log1pExp(-Math.abs(a - b));
}

/** The log of an integral from 0 to `end`, over panels that double in width. */
function logIntegral(
  panel: (from: number, to: number) => number,
  first: number,
  end: number,
): number {
  let [sum, last, lastChange] = [-Infinity, NaN, NaN];
  for (let from = 0, to = first; from < end && to < Infinity; from = to, to *= 2) {
    const next = panel(from, Math.min(to, end));
    sum = logAddExp(sum, next);
    if (end < Infinity) continue;
    if (next === -Infinity || next < sum + NEGLIGIBLE) break;
    // Under a power law, the panels that remain are a geometric series.
    const change = next - last;
    if (change < 0 && Math.abs(change - lastChange) < 1e-13)
      return logAddExp(sum, next + change - log1mExp(change));
    [last, lastChange] = [next, change];
  }
  return sum;
}

/**
 * The mean and sd of `kept`, which is `base` within limits. On each side of a centre c, the part of
 * E |X - c|^k is the integral of k u^(k - 1) times the tail beyond u. A tail is bounded, even where
 * the density is not; and the sums are of logarithms, since the spread may be of any size.
 */
export function truncatedMoments(
  base: Distribution,
  kept: Distribution,
): { mean: number; sd: number } {
  const {
    support: [min, max],
    discrete,
  } = kept;
  if (min === base.support[0] && max === base.support[1]) return { mean: base.mean, sd: base.sd };
  if (min === max) return { mean: min, sd: 0 };
  const bounded = Number.isFinite(min) && Number.isFinite(max);
  if (!bounded && !Number.isFinite(base.mean)) {
    return { mean: max === Infinity ? Infinity : -Infinity, sd: Infinity };
  }
  const centre = Math.min(Math.max(base.quantile(0.5), min), max);
  const range = Math.min(kept.quantile(0.75) - kept.quantile(0.25), Number.MAX_VALUE);
  const firstOf = (width: number): number =>
    discrete ? 1 : Math.max(FIRST_PANEL * width, Math.abs(centre) * Number.EPSILON, 1e-300);
  const logPart = (power: number, side: number): number => {
    const logTail: LogTail =
      side > 0 ? (u) => kept.logsf(centre + u) : (u) => kept.logcdf(centre - u - Number(discrete));
    const panel = (from: number, to: number): number =>
      from < to ? (discrete ? countPanel : smoothPanel)(logTail, power, from, to) : -Infinity;
    const end = side > 0 ? max - centre : centre - min;
    if (end === Infinity) return logIntegral(panel, firstOf(range), end);
    // The tail may meet the limit as a fractional power, so panels narrow toward there too.
    const half = discrete ? Math.floor(end / 2) : end / 2;
    return logAddExp(
      logIntegral(panel, firstOf(range), half),
      logIntegral((from, to) => panel(end - to, end - from), firstOf(half), end - half),
    );
  };
  const shift = Math.exp(logPart(1, 1)) - Math.exp(logPart(1, -1));
  if (!bounded && !Number.isFinite(base.sd)) return { mean: centre + shift, sd: Infinity };
  const root = Math.exp(logAddExp(logPart(2, 1), logPart(2, -1)) / 2);
  return { mean: centre + shift, sd: root === 0 ? 0 : root * Math.sqrt(1 - (shift / root) ** 2) };
}
