import { readList } from "../input/arrays";
import { checkFunction, checkInteger, checkKeys, checkNumber } from "../input/check";
import { InputError, show } from "../input/errors";
import { checkSeed, freshSeed, type Seed } from "../random/rng";
import { checkpointOf } from "./checkpoint";
import type { Checkpoint, RunOptions } from "./types";

const CALLBACKS = ["createWorker", "onProgress", "onStage", "onWarning", "onCheckpoint"] as const;
const RUN_OPTIONS: readonly (keyof RunOptions)[] = [
  "chains",
  "warmup",
  "draws",
  "seed",
  "workers",
  "signal",
  "chainNumbers",
  "resume",
  "checkpointSeconds",
  "targetEss",
  "maxDraws",
  ...CALLBACKS,
];

const MAX_CHAINS = 10_000;
const MAX_ITERATIONS = 1e9;
const MAX_WORKERS = 256;

/** What a model tells the runner about itself. */
export interface ModelSpec {
  /** The public function's name, for messages and checkpoints. */
  name: string;
  /** The options that it takes beside `RunOptions`. */
  optionNames: readonly string[];
  defaults?: { warmup: number; draws: number };
}

/** The shared options, checked and with defaults filled in. */
export interface RunSettings {
  seed: Seed;
  chainNumbers: number[];
  warmup: number;
  draws: number;
  maxDraws: number;
  checkpointSeconds: number;
  resume?: Checkpoint;
}

export function readRunSettings(spec: ModelSpec, options: RunOptions): RunSettings {
  checkKeys(`the options object of ${spec.name}`, options, [...spec.optionNames, ...RUN_OPTIONS]);
  for (const name of CALLBACKS) if (options[name] !== undefined) checkFunction(name, options[name]);
  const { signal, workers, targetEss, checkpointSeconds = 60 } = options;
  if (signal !== undefined && typeof signal?.addEventListener !== "function") {
    throw new InputError(`signal must be an AbortSignal, but is ${show(signal)}`);
  }
  if (workers !== undefined) checkInteger("workers", workers, { min: 0, max: MAX_WORKERS });
  if (targetEss !== undefined) checkNumber("targetEss", targetEss, { above: 0 });
  else if (options.maxDraws !== undefined) throw new InputError("maxDraws needs a targetEss");

  const resume = options.resume === undefined ? undefined : checkpointOf("resume", options.resume);
  if (resume && resume.model !== spec.name) {
    throw new InputError(`resume was made by ${resume.model}, so ${spec.name} cannot continue it`);
  }
  const base = resume ?? spec.defaults ?? { warmup: 1000, draws: 1000 };
  const { seed = resume?.seed ?? freshSeed(), warmup = base.warmup } = options;
  // With a target, `draws` is only where to begin, so a resumed run may be past it.
  let { draws = base.draws } = options;
  checkInteger("draws", draws, { min: 1, max: MAX_ITERATIONS });
  const { maxDraws = Math.min(20 * draws, MAX_ITERATIONS) } = options;
  checkInteger("maxDraws", maxDraws, { min: draws, max: MAX_ITERATIONS });
  if (resume && targetEss !== undefined) draws = Math.max(draws, resume.draws);
  const settings: RunSettings = {
    seed: checkSeed(seed),
    chainNumbers: readChainNumbers(options, resume),
    warmup: checkInteger("warmup", warmup, { min: 0, max: MAX_ITERATIONS }),
    draws,
    maxDraws,
    checkpointSeconds: checkNumber("checkpointSeconds", checkpointSeconds, { min: 0 }),
    resume,
  };
  if (resume) checkContinues(settings, resume);
  return settings;
}

function readChainNumbers({ chains, chainNumbers }: RunOptions, resume?: Checkpoint): number[] {
  if (chains !== undefined) checkInteger("chains", chains, { min: 1, max: MAX_CHAINS });
  if (chainNumbers === undefined) {
    if (resume && (chains ?? resume.chainNumbers.length) === resume.chainNumbers.length) {
      return [...resume.chainNumbers];
    }
    return Array.from({ length: chains ?? 4 }, (_, chain) => chain);
  }
  const numbers = Array.from(readList("chainNumbers", chainNumbers), (chain, i) =>
    checkInteger(`chainNumbers[${i}]`, chain, { min: 0, below: chains ?? MAX_CHAINS }),
  ).sort((a, b) => a - b);
  if (numbers.length === 0) throw new InputError("chainNumbers is empty");
  const repeated = numbers.find((chain, i) => chain === numbers[i + 1]);
  if (repeated !== undefined) throw new InputError(`chainNumbers lists chain ${repeated} twice`);
  return numbers;
}

/** A resumed run may add draws and chains, but may not change or drop what is there. */
function checkContinues(settings: RunSettings, resume: Checkpoint): void {
  for (const name of ["seed", "warmup"] as const) {
    if (settings[name] !== resume[name]) {
      throw new InputError(
        `${name} is ${show(settings[name])}, but the run to resume had ${show(resume[name])}`,
      );
    }
  }
  for (const { chain, iteration } of resume.chains) {
    if (!settings.chainNumbers.includes(chain)) {
      throw new InputError(`the run to resume has chain ${chain}, which these options leave out`);
    }
    const kept = iteration - resume.warmup;
    if (kept > settings.draws) {
      throw new InputError(
        `draws is ${settings.draws}, but the run to resume has ${kept} already; draws counts them all`,
      );
    }
  }
}
