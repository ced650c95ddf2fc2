import { normalQuantile } from "../../../numeric/normal";

/** How a method agrees with the reference as it stands, in the data's units. */
export interface Agreement {
  /** The mean of method - reference. */
  bias: number;
  /** Its standard error, which allows for each group having a bias of its own. */
  biasSe: number;
  /** The 95% limits of agreement, for a new difference in a new group. */
  lowerLimit: number;
  upperLimit: number;
  /** The root mean square of method - reference. */
  rmsError: number;
}

/**
 * Bland and Altman's limits of agreement for repeated measures of a changing quantity: a one-way
 * analysis of variance splits the differences' variance into parts within and between groups.
 */
export function measureAgreement(
  method: Float64Array,
  reference: Float64Array,
  group: Int32Array,
): Agreement {
  const byGroup = new Map<number, { count: number; mean: number }>();
  let [rows, bias, within] = [0, 0, 0];
  for (let i = 0; i < method.length; i++) {
    const difference = method[i] - reference[i];
    if (group[i] < 0 || Number.isNaN(difference)) continue;
    if (!byGroup.has(group[i])) byGroup.set(group[i], { count: 0, mean: 0 });
    const own = byGroup.get(group[i])!;
    const step = difference - own.mean;
    own.mean += step / ++own.count;
    within += step * (difference - own.mean);
    bias += (difference - bias) / ++rows;
  }
  let [between, squaredCounts] = [0, 0];
  for (const { count, mean } of byGroup.values()) {
    between += count * (mean - bias) ** 2;
    squaredCounts += count * count;
  }
  const groups = byGroup.size;
  const varWithin = rows > groups ? within / (rows - groups) : 0;
  const typicalCount = (rows - squaredCounts / rows) / (groups - 1);
  const varBetween =
    groups > 1 ? Math.max(0, (between / (groups - 1) - varWithin) / typicalCount) : 0;
  const reach = normalQuantile(0.975) * Math.sqrt(varWithin + varBetween);
  return {
    bias,
    biasSe: Math.sqrt(varWithin / rows + (varBetween * squaredCounts) / rows ** 2),
    lowerLimit: bias - reach,
    upperLimit: bias + reach,
    rmsError: Math.sqrt(bias * bias + (within + between) / rows),
  };
}
