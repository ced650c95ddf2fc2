import { incompleteBetaLogOdds } from "./incomplete-beta";
import { log1pExp, log1pSquare } from "./log-scale";

/** log(cdf / sf) of Student's t, at a signed distance from its centre. `width` is scale sqrt(df). */
export function studentLogOdds(df: number, distance: number, width: number): number {
  // The mass within the distance is c = I_x(1/2, df / 2), at x = t^2 / (df + t^2).
  const within = incompleteBetaLogOdds(0.5, df / 2, {
    x: 1 / (1 + (width / distance) ** 2),
    y: 1 / (1 + (distance / width) ** 2),
    logX: -log1pSquare(width, Math.abs(distance)),
    logY: -log1pSquare(distance, width),
  });
  // (1 + c) / (1 - c) = 1 + 2 c / (1 - c).
  return Math.sign(distance) * log1pExp(Math.LN2 + within);
}
