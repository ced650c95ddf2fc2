import { InputError } from "../input/errors";
import { isSame, toPlain } from "../input/plain";
import { TUNING_VERSION } from "./chain";
import type { ChainState, Checkpoint } from "./checkpoint";
import type { ChainJob } from "./job";
import { checkUnchanged, storedDraws } from "./kept-draws";

/** A run to carry on from. A merged one lists its parts, which are checked one by one. */
export interface Resumable extends Checkpoint {
  parts?: readonly Checkpoint[];
}

/** What an outline has in the place of a function. */
export const CALLERS_OWN = "(the caller's own)";

/** The chains of a stored run, once it is known to be of this job's posterior. */
export function chainsToResume<Options>(
  job: ChainJob<unknown, Options>,
  options: Options,
  resume: Resumable,
): ChainState[] {
  (resume.parts ?? [resume]).forEach((part, i) => {
    const name = resume.parts ? `fits[${i}]` : "the run to resume";
    checkSameSettings(name, job, options, part);
    checkSamePosterior(name, job, part);
    for (const state of part.chains) checkChain(name, job, part, state);
  });
  return resume.chains.map(({ tuning, ...lasting }) => {
    if (tuning?.version === TUNING_VERSION) return { ...lasting, tuning };
    // Warm-up starts again from the position. Draws are kept, and so is their count.
    return { ...lasting, iteration: lasting.iteration > resume.warmup ? lasting.iteration : 0 };
  });
}

/** Both sets of options go through today's code, so one that is new has its default in both. */
function checkSameSettings<Options>(
  name: string,
  job: ChainJob<unknown, Options>,
  options: Options,
  stored: Checkpoint,
): void {
  const outline = (value: unknown): unknown => toPlain(value, () => CALLERS_OWN);
  const refuse = (key: string, ...values: unknown[]): never => {
    const [was, is] = values.map((value) => JSON.stringify(value)?.slice(0, 200) ?? "the default");
    throw new InputError(`${name} was made with ${key} ${was}, not ${is}`);
  };
  const earlier = { ...stored.options };
  for (const [key, was] of Object.entries(stored.ownOptions)) {
    earlier[key] = options[key as keyof Options];
    if (!isWithin(was, outline(earlier[key]))) refuse(key, was, outline(earlier[key]));
  }
  const [was, is] = [earlier as Options, options].map(
    (given) => outline(job.settings(given)) as Record<string, unknown>,
  );
  for (const key of Object.keys({ ...was, ...is })) {
    if (!isSame(was[key], is[key])) refuse(key, was[key], is[key]);
  }
}

/** Whether an outline equals an older one, but for keys that have been added since. */
function isWithin(older: unknown, newer: unknown): boolean {
  if (typeof older !== "object" || typeof newer !== "object" || !older || !newer) {
    return isSame(older, newer);
  }
  return (
    (older as unknown[]).length === (newer as unknown[]).length &&
    Object.entries(older).every(([key, item]) => isWithin(item, newer[key as keyof object]))
  );
}

function checkSamePosterior(
  name: string,
  { corrections = [], fingerprints }: ChainJob<unknown, never>,
  stored: Checkpoint,
): void {
  if (stored.corrections > corrections.length) {
    throw new InputError(`${name} was made by a later release, which has corrected this model`);
  }
  const made = corrections.slice(stored.corrections).filter(({ applies }) => applies);
  if (made.length > 0) {
    throw new InputError(
      `${name} cannot be carried on: the model has been corrected for this input, and old and new ` +
        `draws must not mix. This release ${made.map(({ change }) => change).join(", and ")}. ` +
        "Its results still open; fit again without resume",
    );
  }
  const differs = (key: keyof typeof fingerprints): boolean =>
    stored.fingerprints[key] !== undefined && stored.fingerprints[key] !== fingerprints[key];
  if (differs("declarations")) {
    throw new InputError(
      `${name} was made from another model, or from other data of another size: its ` +
        "variables, priors, formulas or outputs differ",
    );
  }
  if (differs("data")) {
    const numbers = fingerprints.declarations ? ", or with other numbers in its priors" : "";
    throw new InputError(`${name} was made from other data${numbers}`);
  }
}

function checkChain(
  name: string,
  job: ChainJob<unknown, never>,
  stored: Checkpoint,
  state: ChainState,
): void {
  checkUnchanged(name, state);
  const length = state.iteration - stored.warmup;
  if (length <= 0) return job.recognize?.(stored, state.position);
  const lastDraw: number[] = [];
  for (const values of storedDraws(job.variables, state, length)) {
    for (let at = length - 1; at < values.length; at += length) lastDraw.push(values[at]);
  }
  // A chain that is tuning again has left the place of its last draw.
  const isThere = (state.tuning?.steps ?? Infinity) > stored.warmup;
  job.recognize?.(stored, state.position, isThere ? Float64Array.from(lastDraw) : undefined);
}
