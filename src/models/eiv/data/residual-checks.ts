import type { Warning } from "../../../run/types";
import { squaresOfY } from "../likelihood";
import type { GroupLine } from "./lines";
import type { PairedStudy } from "./study";

/** A correlation is reported when it is both this large and this many standard errors from 0. */
const MIN_CORRELATION = 0.15;
const MIN_Z = 3.5;
/** The residuals of smaller groups say more about the fitted line than about the noise. */
const MIN_PAIRS = 6;

/** Warns of what the residuals say against the model's assumptions. */
export function checkResiduals(study: PairedStudy, transform: "none" | "log"): Warning[] {
  const { growth, serial, rows } = correlateResiduals(study, transform);
  const isClear = (correlation: number): boolean =>
    correlation > Math.max(MIN_CORRELATION, MIN_Z / Math.sqrt(rows));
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

/** Correlations pooled over groups, and the rows that they rest on. */
function correlateResiduals(
  { x, y, group, lines }: PairedStudy,
  transform: "none" | "log",
): { growth: number; serial: number; rows: number } {
  const groups = lines.map((line) =>
    line.pairs < MIN_PAIRS || line.collinear ? undefined : new Residuals(line, transform),
  );
  for (let i = 0; i < x.length; i++) if (group[i] >= 0) groups[group[i]]?.add(x[i], y[i]);
  let [growth, serial, rows] = [0, 0, 0];
  for (const residuals of groups) {
    if (!residuals) continue;
    const { pairs, n } = residuals.line;
    growth += pairs * residuals.growth();
    // Centring a group takes about 1 / pairs from its lag correlation.
    serial += pairs * residuals.serial() + (pairs - n);
    rows += pairs;
  }
  return { growth: growth / rows, serial: serial / rows, rows };
}

/**
 * Running sums over one group's rows. With x and y standardised, the residual is their difference
 * and the level comes from their mean: under the model, those two are independent.
 */
class Residuals {
  private readonly sdX: number;
  /** With the sign of the slope. */
  private readonly sdY: number;
  private rows = 0;
  private readonly last = { zx: 0, zy: 0 };
  /** The sums of the steps from row to row, with and without their signs, tell sorted values. */
  private readonly travel = { x: 0, y: 0, netX: 0, netY: 0 };
  /** Sums of a residual's size, the level, and their squares and product. */
  private readonly sums = { size: 0, level: 0, size2: 0, level2: 0, cross: 0 };
  /** Sums of the products of each residual, and of each mean, with those of the row before. */
  private readonly lagged = { residual: 0, mean: 0, cross: 0 };

  constructor(
    readonly line: GroupLine,
    private readonly transform: "none" | "log",
  ) {
    this.sdX = Math.sqrt(line.sxx / line.pairs);
    this.sdY = (line.fitted < 0 ? -1 : 1) * Math.sqrt(squaresOfY(line) / line.pairs);
  }

  add(x: number, y: number): void {
    const { line, last, travel, sums, lagged } = this;
    const zx = (x - line.centreX) / this.sdX;
    const zy = (y - line.centreY) / this.sdY;
    const residual = zy - zx;
    const mean = (zx + zy) / 2;
    // The level is the distance from 0, less that of the centre so that its sums do not cancel.
    const centre = line.centreX / this.sdX;
    const level = this.transform === "log" ? mean : Math.abs(centre + mean) - Math.abs(centre);
    sums.size += Math.abs(residual);
    sums.level += level;
    sums.size2 += residual * residual;
    sums.level2 += level * level;
    sums.cross += Math.abs(residual) * level;

    if (this.rows++ > 0) {
      const lastResidual = last.zy - last.zx;
      const lastMean = (last.zx + last.zy) / 2;
      lagged.residual += residual * lastResidual;
      lagged.mean += mean * lastMean;
      lagged.cross += residual * lastMean + mean * lastResidual;
      travel.x += Math.abs(zx - last.zx);
      travel.y += Math.abs(zy - last.zy);
      travel.netX += zx - last.zx;
      travel.netY += zy - last.zy;
    }
    last.zx = zx;
    last.zy = zy;
  }

  /** The correlation of a residual's size with the level. */
  growth(): number {
    const { size, level, size2, level2, cross } = this.sums;
    const spreads = (size2 - size ** 2 / this.rows) * (level2 - level ** 2 / this.rows);
    return spreads > 0 ? (cross - (size * level) / this.rows) / Math.sqrt(spreads) : 0;
  }

  /** The correlation of neighbouring residuals. */
  serial(): number {
    const { travel, lagged, rows } = this;
    // Sorting by x puts a trend in any residual but that of the regression on x, which is in
    // proportion to residual + lean mean. The same goes for y, with the opposite lean.
    const side =
      Number(travel.x === Math.abs(travel.netX)) - Number(travel.y === Math.abs(travel.netY));
    const varResidual = this.sums.size2 / rows;
    const varMean = 1 - varResidual / 4;
    const lean = (side * varResidual) / (2 * varMean);
    const products = lagged.residual + lean * lagged.cross + lean * lean * lagged.mean;
    return products / (rows * (varResidual + lean * lean * varMean));
  }
}
