import type { Chains } from "../diagnostics/chains";
import { essBulk, essTail } from "../diagnostics/ess";
import { InputError } from "../input/errors";
import type { KernelState } from "../samplers/kernel";
import type { ChainState, ChainTask } from "./chain";
import { checkSameModel } from "./checkpoint";
import { isPlain, toPlain } from "../input/plain";
import type { Pool } from "./pool";
import type { ModelSpec, RunSettings } from "./settings";
import type { Checkpoint, FitBase, RunOptions, Warning } from "./types";

/** A model's chains, ready to run. */
export interface ChainJob<Model> {
  task: ChainTask<Model>;
  /** What each chain is built from. If it is plain data, chains can run on workers. */
  model: Model;
  /** How many numbers `record` writes for a draw. */
  width: number;
  /** A hash of the data as given, not of results of `Math.log` and the like, which vary by engine. */
  fingerprint: string;
  /** Each option that shapes the chains, by its public name, with its default filled in. */
  settings: Record<string, unknown>;
  /** A rough guess, which decides whether workers pay. */
  secondsPerIteration: number;
}

/** Finished chains, in order of their numbers. */
export interface ChainResults {
  /** The draws of one column of `record`'s row. */
  column(index: number): Chains;
  /** Each chain's last `save()`. The checkpoint shares these: read only. */
  kernels: KernelState[];
  /** Spread this into the fit. Later warnings still reach its `warnings`. */
  base: FitBase;
}

interface Context {
  spec: ModelSpec;
  settings: RunSettings;
  options: RunOptions;
  remembered: Record<string, unknown>;
  pool: Pool;
  warnings: Warning[];
  warn(warning: Warning): void;
}

/** The most numbers that a fit may keep as draws: 8 GB. */
const MAX_VALUES = 1e9;

export async function runChains<Model>(
  job: ChainJob<Model>,
  context: Context,
): Promise<ChainResults> {
  const { seed, warmup, chainNumbers, resume } = context.settings;
  let checkpoint: Checkpoint = {
    model: context.spec.name,
    fingerprint: job.fingerprint,
    settings: toPlain(job.settings, () => "(the caller's own)") as Checkpoint["settings"],
    options: context.remembered,
    seed,
    warmup,
    draws: context.settings.draws,
    chainNumbers,
    chains: resume?.chains ?? [],
  };
  if (resume) checkSameModel("the run to resume", resume, checkpoint);
  if (!isPlain(job.model)) restoreEach(job, checkpoint);
  for (;;) {
    checkpoint = await complete(job, checkpoint, context);
    const draws = drawsWanted(job, checkpoint, context);
    if (draws <= checkpoint.draws) break;
    checkpoint = { ...checkpoint, draws };
  }
  const stats = Object.fromEntries(
    checkpoint.chains[0].statNames.map((name, i) => [name, column(checkpoint, job.width + i)]),
  );
  return {
    column: (index) => column(checkpoint, index),
    kernels: checkpoint.chains.map((state) => state.kernel),
    base: { seed, warnings: context.warnings, stats, checkpoint },
  };
}

/**
 * A function's data cannot be hashed, so its chains check them as they are restored. Finished
 * chains, as in a merge, would never be, and unfinished ones might be only after long work.
 */
function restoreEach<Model>({ task, model, width }: ChainJob<Model>, saved: Checkpoint): void {
  const { seed, warmup } = saved;
  for (const from of saved.chains) {
    const { chain, iteration: until } = from;
    task.run({ model, width, seed, chain, warmup, until, budget: 0, from }).next();
  }
}

function column({ chains, draws }: Checkpoint, index: number): Chains {
  return chains.map((state) => state.draws.subarray(index * draws, (index + 1) * draws));
}

/** Brings every chain to `start.draws` draws, in rounds that each end with a checkpoint. */
async function complete<Model>(
  { task, model, width, secondsPerIteration }: ChainJob<Model>,
  start: Checkpoint,
  { settings, options, pool }: Context,
): Promise<Checkpoint> {
  const { seed, warmup, draws, chainNumbers } = start;
  if (chainNumbers.length * draws * width > MAX_VALUES) {
    throw new InputError(
      `${chainNumbers.length} chains of ${draws} draws of ${width} values are more than the ` +
        `${MAX_VALUES} numbers that a fit may keep; ask for fewer draws, or keep fewer values`,
    );
  }
  const total = warmup + draws;
  const states = new Map(start.chains.map((state) => [state.chain, state]));
  const left = (chain: number): number => total - (states.get(chain)?.iteration ?? 0);
  const snapshot = (): Checkpoint => ({
    ...start,
    chains: chainNumbers.flatMap((chain) => states.get(chain) ?? []),
  });
  const report = (chain: number, iteration: number): void => {
    const phase = iteration <= warmup ? "warmup" : "sampling";
    options.onProgress?.({ chain, phase, iteration, total });
  };
  for (const { chain, iteration } of start.chains) report(chain, iteration);

  for (;;) {
    const queue = chainNumbers.filter((chain) => left(chain) > 0);
    if (queue.length === 0) return snapshot();
    const seconds = secondsPerIteration * queue.reduce((sum, chain) => sum + left(chain), 0);
    const lanes = await pool.lanes(queue.length, seconds, model);
    const { onCheckpoint } = options;
    const deadline =
      performance.now() + (onCheckpoint ? 1000 * settings.checkpointSeconds : Infinity);
    await Promise.all(
      lanes.map(async (lane) => {
        for (let chain; (chain = queue.shift()) !== undefined;) {
          const [number, before] = [chain, states.get(chain)];
          const from = before && {
            iteration: before.iteration,
            rng: before.rng,
            kernel: before.kernel,
          };
          const budget = deadline - performance.now();
          const input = { model, width, seed, chain, warmup, until: total, budget, from };
          const after = await lane(task, input, (iteration) => report(number, iteration));
          states.set(chain, before ? append(before, after, width) : after);
          if (performance.now() >= deadline) break;
        }
      }),
    );
    if (onCheckpoint) await pool.unlessEnded((resolve) => resolve(onCheckpoint(snapshot())));
  }
}

/** The later state, with the earlier state's draws in front of its own. */
function append(before: ChainState, after: ChainState, width: number): ChainState {
  const columns = width + after.statNames.length;
  const [old, added] = [before.draws.length / columns, after.draws.length / columns];
  const draws = new Float64Array(columns * (old + added));
  for (let j = 0; j < columns; j++) {
    draws.set(before.draws.subarray(j * old, (j + 1) * old), j * (old + added));
    draws.set(after.draws.subarray(j * added, (j + 1) * added), j * (old + added) + old);
  }
  return { ...after, draws };
}

/** How many draws a chain `targetEss` calls for, judged from those in hand. */
function drawsWanted<Model>(job: ChainJob<Model>, done: Checkpoint, context: Context): number {
  const { targetEss } = context.options;
  if (targetEss === undefined) return done.draws;
  let smallest = Infinity;
  for (let index = 0; index < job.width; index++) {
    const chains = column(done, index);
    const isConstant = chains.every((chain) => chain.every((x) => Object.is(x, chains[0][0])));
    if (isConstant && done.draws > 1) continue;
    // The tail ESS of a quantity with few values is undefined, and says nothing against it.
    smallest = Math.min(smallest, essBulk(chains) || 0, essTail(chains) || Infinity);
  }
  if (smallest >= targetEss) return done.draws;
  const most = Math.min(
    context.settings.maxDraws,
    Math.floor(MAX_VALUES / (done.chains.length * job.width)),
  );
  if (done.draws >= most) {
    context.warn({
      code: "target-ess-missed",
      message:
        `The smallest ESS is ${Math.round(smallest)} after ${done.draws} draws a chain, short of ` +
        `targetEss ${targetEss}. Resume with a larger maxDraws, or see why the chains mix slowly.`,
    });
  }
  const growth = Math.min(4, Math.max(1.25, (1.1 * targetEss) / smallest));
  return Math.min(most, Math.ceil(done.draws * growth));
}
