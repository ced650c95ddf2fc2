import type { EivNoiseProfile } from "../types";

/** What multiplies the sds of the noise at a true value. Past the ends of the data it stays level. */
export function noiseFactor(profile: EivNoiseProfile | undefined, level: number): number {
  if (!profile) return 1;
  const { levels, factors } = profile;
  const place = Math.min(1, Math.max(0, (level - levels[0]) / (levels[1] - levels[0])));
  return factors[0] * (1 - place) + factors[1] * place;
}
