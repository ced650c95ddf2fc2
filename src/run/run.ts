import { toPlain } from "../input/plain";
import type { Checkpoint } from "./checkpoint";
import type { ChainJob, ChainResults } from "./job";
import { Pool } from "./pool";
import { CALLERS_OWN } from "./resume";
import { runChains } from "./run-chains";
import { type ModelSpec, readRunSettings, type RunSettings, withoutUndefined } from "./settings";
import type { Task } from "./task";
import type { RunOptions, Warning } from "./types";

/** Many tasks of one kind, for {@link Run.each}. */
export interface Batch<Input, Output> {
  /** What `onStage` calls the work. */
  stage: string;
  task: Task<Input, Output>;
  count: number;
  /** Called as each task is about to start, so inputs need not all exist at once. */
  input(index: number): Input;
  /** Called as each task ends, in no fixed order. */
  output(result: Output, index: number): void;
  /** A rough guess of the time for all of them on one core, which decides whether workers pay. */
  seconds: number;
}

/** What a model's fitting function works with. */
export interface Run<Options> {
  /** The options given, over those that a resumed run remembers. */
  readonly options: Options;
  readonly settings: RunSettings;
  /** Tells the caller, and adds to `fit.warnings`. */
  warn(warning: Warning): void;
  /** Await this within long work on the calling thread, so that it can be cancelled. */
  breathe(): Promise<void>;
  /** Runs tasks on every core. The split into tasks must not depend on the number of workers. */
  each<Input, Output>(batch: Batch<Input, Output>): Promise<void>;
  /** Runs, resumes or extends the model's chains. */
  chains<Model>(job: ChainJob<Model, Options>): Promise<ChainResults>;
}

/** Checks the shared options, calls `fit`, and ends every worker however that turns out. */
export async function withRun<Options extends RunOptions, Fit>(
  spec: ModelSpec,
  given: Options,
  fit: (run: Run<Options>) => Promise<Fit>,
): Promise<Fit> {
  const settings = readRunSettings(spec, given);
  const options = { ...settings.resume?.options, ...withoutUndefined(given) };
  const { signal, onStage, onWarning } = settings;
  const remembered = rememberOptions(spec, options);
  const warnings: Warning[] = [];
  const warn = (warning: Warning): void => {
    warnings.push(warning);
    onWarning(warning);
  };
  const pool = new Pool(options);
  const cancel = (): void => pool.end(signal?.reason);
  signal?.throwIfAborted();
  signal?.addEventListener("abort", cancel);
  try {
    const result = await fit({
      options,
      settings,
      warn,
      breathe: () => pool.breathe(),
      async each({ stage, task, count, input, output, seconds }) {
        if (count === 0) return;
        let [next, done] = [0, 0];
        const first = input(0);
        onStage?.({ stage, done, total: count });
        const lanes = await pool.lanes(count, seconds, first);
        await Promise.all(
          lanes.map(async (lane) => {
            while (next < count) {
              const index = next++;
              output(await lane(task, index === 0 ? first : input(index), () => {}), index);
              onStage?.({ stage, done: ++done, total: count });
            }
          }),
        );
      },
      chains: (job) =>
        runChains(job, { spec, settings, options, remembered, pool, warnings, warn }),
    });
    signal?.throwIfAborted();
    return result;
  } finally {
    signal?.removeEventListener("abort", cancel);
    pool.end(new Error("the run has ended"));
  }
}

/** The model's own options as a checkpoint holds them: of those with functions, only an outline. */
function rememberOptions(
  spec: ModelSpec,
  given: object,
): Pick<Checkpoint, "options" | "ownOptions"> {
  const [options, ownOptions]: Record<string, unknown>[] = [{}, {}];
  for (const [name, value] of Object.entries(given)) {
    if (!spec.optionNames.includes(name)) continue;
    let place = options;
    const plain = toPlain(value, () => {
      place = ownOptions;
      return CALLERS_OWN;
    });
    place[name] = plain;
  }
  return { options, ownOptions };
}
