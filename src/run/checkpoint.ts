import { InputError, show } from "../input/errors";
import { isSame } from "../input/plain";
import type { Checkpoint } from "./types";

/** The checkpoint that `value` is, or holds if it is a fit. */
export function checkpointOf(name: string, value: unknown): Checkpoint {
  const found = ((value as { checkpoint?: unknown } | null)?.checkpoint ?? value) as Checkpoint;
  const whole =
    typeof found?.fingerprint === "string" &&
    Array.isArray(found.chainNumbers) &&
    Array.isArray(found.chains) &&
    found.chains.every((state) => ArrayBuffer.isView(state?.draws));
  if (whole) return found;
  throw new InputError(
    `${name} must be a fit or a checkpoint, but is ${show(value)}. ` +
      "Store one with saveFit and open it with loadFit; JSON does not keep typed arrays",
  );
}

/** Checks that two runs sample the same posterior in the same way. */
export function checkSameModel(
  name: string,
  saved: Pick<Checkpoint, "fingerprint" | "settings">,
  other: Pick<Checkpoint, "fingerprint" | "settings">,
): void {
  for (const key of Object.keys({ ...saved.settings, ...other.settings })) {
    if (!isSame(saved.settings[key], other.settings[key])) {
      const [was, is] = [saved, other].map((run) =>
        JSON.stringify(run.settings[key])?.slice(0, 200),
      );
      throw new InputError(`${name} was made with ${key} ${was}, not ${is}`);
    }
  }
  if (saved.fingerprint !== other.fingerprint) {
    throw new InputError(`${name} was made from other data`);
  }
}
