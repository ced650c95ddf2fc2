import { logQuotient } from "./log-scale";

/** log(atan2(y, x) / `whole`), for y > 0, even where the angle underflows. */
export function logAngleShare(y: number, x: number, whole: number): number {
  const logAngle = x > 1e100 * y ? logQuotient(y, x) : Math.log(Math.atan2(y, x));
  return logAngle - Math.log(whole);
}
