import type { Warning } from "../../../run/types";
import { squaresOfY } from "../likelihood";
import type { Study } from "./study";

/** A correlation is reported when it is both this large and this many standard errors from 0. */
const LEAST_CORRELATION = 0.15;
const LEAST_Z = 3.5;
/** The residuals of smaller groups say more about the fitted line than about the noise. */
const LEAST_PAIRS = 6;

/** Warns of what the residuals say against the model's assumptions. */
export function checkResiduals(study: Study, transform: "none" | "log"): Warning[] {
  const { growth, serial, rows } = correlateResiduals(study, transform);
  const isClear = (correlation: number): boolean =>
    correlation > Math.max(LEAST_CORRELATION, LEAST_Z / Math.sqrt(rows));
  const warnings: Warning[] = [];
  if (isClear(growth)) {
    const remedy =
      transform === "log"
        ? "It does so even on the log scale, so trust predictions only near the middle."
        : 'If errors are proportional and all values are positive, try transform: "log".';
    warnings.push({
      code: "noise-grows-with-level",
      message:
        `The noise grows with the level (correlation ${growth.toFixed(2)} between the size of a ` +
        `residual and that of its pair), but the model has one noise level in a group. ${remedy}`,
    });
  }
  if (isClear(Math.abs(serial))) {
    warnings.push({
      code: "correlated-residuals",
      message:
        `Residuals are correlated from row to row within groups (${serial.toFixed(2)}), but the ` +
        "model takes pairs to be independent, so the groups' intervals may be too narrow. Keep " +
        "fewer rows, further apart, or average neighbours; if the rows are sorted by level, " +
        "look for a curve.",
    });
  }
  return warnings;
}

/** Two correlations, pooled over groups that are each standardised. */
function correlateResiduals(
  { x, y, group, lines }: Study,
  transform: "none" | "log",
): { growth: number; serial: number; rows: number } {
  const groups = lines.map((line) => {
    if (line.pairs < LEAST_PAIRS || line.collinear) return undefined;
    const [sdX, sdY] = [line.sxx, squaresOfY(line)].map((sum) => Math.sqrt(sum / line.pairs));
    const signedSdY = line.fitted < 0 ? -sdY : sdY;
    const rho = (line.fitted * sdX) / signedSdY;
    const residualSd = Math.sqrt(line.rss / line.pairs) / sdY;
    const sums = { size: 0, level: 0, size2: 0, level2: 0, cross: 0 };
    return { line, sdX, sdY: signedSdY, rho, residualSd, lastOfY: 0, lastOfX: 0, ...sums };
  });
  let [lagOfY, lagOfX] = [0, 0];
  for (let i = 0; i < x.length; i++) {
    const at = group[i] < 0 ? undefined : groups[group[i]];
    if (!at) continue;
    const zx = (x[i] - at.line.centreX) / at.sdX;
    const zy = (y[i] - at.line.centreY) / at.sdY;
    // Under the model, the difference of the standardised values is independent of their sum.
    const size = Math.abs(zy - zx);
    const along = (zx + zy) / 2;
    // The level is the distance from 0, less that of the centre so that its sums do not cancel.
    const centre = at.line.centreX / at.sdX;
    const level = transform === "log" ? along : Math.abs(centre + along) - Math.abs(centre);
    at.size += size;
    at.level += level;
    at.size2 += size * size;
    at.level2 += level * level;
    at.cross += size * level;

    const ofY = (zy - at.rho * zx) / at.residualSd;
    const ofX = (zx - at.rho * zy) / at.residualSd;
    lagOfY += ofY * at.lastOfY;
    lagOfX += ofX * at.lastOfX;
    at.lastOfY = ofY;
    at.lastOfX = ofX;
  }

  let [growth, rows, centredGroups] = [0, 0, 0];
  for (const at of groups) {
    if (!at) continue;
    const { pairs, n } = at.line;
    const spreads = (at.size2 - at.size ** 2 / pairs) * (at.level2 - at.level ** 2 / pairs);
    if (spreads > 0)
      growth += (pairs * (at.cross - (at.size * at.level) / pairs)) / Math.sqrt(spreads);
    rows += pairs;
    centredGroups += pairs - n;
  }
  // Centring a group takes about 1 from its sum of lagged products. Sorting the rows by x or by y
  // puts a trend in the residuals of one of the two regressions, so the weaker one counts.
  const [first, second] = [lagOfY, lagOfX].map((sum) => (sum + centredGroups) / rows);
  const serial = Math.abs(first) < Math.abs(second) ? first : second;
  return { growth: growth / rows, serial, rows };
}
