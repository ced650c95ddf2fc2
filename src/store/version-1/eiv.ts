import type { Position } from "../../run/checkpoint";
import { type KernelV1, type ModelMigration, positionOf } from "./types";

/** A row had these, and then the others for one group after another. */
const SHARED = ["slope", "slopeSd", "newSlope"];
const BY_GROUP = ["groupSlope", "sigmaX", "sigmaY", "sigmaTrue", "correlation", "groupIntercept"];

function eivPosition(kernel: KernelV1): Position {
  if (kernel.members) return { members: (kernel.members as KernelV1[]).map(eivPosition) };
  return positionOf(kernel, ["slope", "slopeSd", "groupSlope", "varTrue", "varX", "varY"]);
}

export const EIV: ModelMigration = {
  fingerprints: ({ fingerprint }) => ({ data: fingerprint }),
  // Stated errors were all the noise, and slopes came from within groups whatever the data.
  options: ({ settings }) => ({
    withinGroups: true,
    ...(Object.hasOwn(settings.errors as object, "x") && { scatter: "none" }),
  }),
  place: (kernel) => ({ position: eivPosition(kernel) }),
  draws({ width, gather }) {
    const groups = (width - SHARED.length) / BY_GROUP.length;
    return Object.fromEntries([
      ...SHARED.map((name, j) => [name, gather(1, () => j)]),
      ...BY_GROUP.map((name, j) => [
        name,
        gather(groups, (g) => SHARED.length + g * BY_GROUP.length + j),
      ]),
    ]);
  },
};
