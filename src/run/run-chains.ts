import type { Chains } from "../diagnostics/chains";
import { essBulk, essTail } from "../diagnostics/ess";
import { InputError } from "../input/errors";
import type { ChainInput, Room } from "./chain";
import { type ChainState, type Checkpoint, evaluatorOf, MAX_SAVED_BYTES } from "./checkpoint";
import type { ChainJob, ChainResults } from "./job";
import {
  append,
  checkUnchanged,
  emptyStretch,
  type KeptChain,
  placeOf,
  rowWidth,
} from "./kept-draws";
import type { Pool } from "./pool";
import { chainsToResume } from "./resume";
import type { ModelSpec, RunSettings } from "./settings";
import type { RunOptions, Warning } from "./types";

interface Context<Options> {
  spec: ModelSpec;
  settings: RunSettings;
  options: Options & RunOptions;
  remembered: Pick<Checkpoint, "options" | "ownOptions">;
  pool: Pool;
  warnings: Warning[];
  warn(warning: Warning): void;
}

/** The most numbers that a fit may keep as draws, statistics and running summaries: 8 GB. */
const MAX_VALUES = 1e9;
/** The most arrays of draws, one for each value and chain. Each takes 100 bytes of a 4 GB heap. */
const MAX_ARRAYS = 1e7;
/** Room in a saved checkpoint for its outline, and for the tuning of each chain. */
const OUTLINE_BYTES = 2 ** 25;
const TUNING_BYTES = 2 ** 16;

export async function runChains<Model, Options>(
  job: ChainJob<Model, Options>,
  context: Context<Options>,
): Promise<ChainResults> {
  const { settings, options, warnings } = context;
  const run = new ChainRun(job, context);
  if (settings.resume) run.adopt(chainsToResume(job, options, settings.resume));
  do await run.complete();
  while (await run.raiseDraws());

  const checkpoint = run.checkpoint();
  const { chains, seed } = checkpoint;
  // Parts of a merge may come from releases that kept different statistics.
  const statNames = [...new Set(chains.flatMap((state) => Object.keys(state.stats)))];
  const stats = Object.fromEntries(
    statNames.map((name) => [
      name,
      chains.map((state) => state.stats[name] ?? new Float64Array(checkpoint.draws).fill(NaN)),
    ]),
  );
  return {
    column: (index) => run.column(index),
    summaries: chains.flatMap(({ summaries }) => (summaries ? [summaries] : [])),
    base: { seed, warnings, stats, checkpoint, ...evaluatorOf(chains) },
  };
}

/** The chains of one job, as far as they have come. */
class ChainRun<Model, Options> {
  private readonly kept = new Map<number, KeptChain>();
  private readonly width: number;
  private readonly room: Room;
  private draws: number;
  private goal: Checkpoint["goal"];

  constructor(
    private readonly job: ChainJob<Model, Options>,
    private readonly context: Context<Options>,
  ) {
    const { settings } = context;
    this.width = rowWidth(job.variables);
    const chains = settings.chainNumbers.length;
    if (this.width * chains > MAX_ARRAYS) {
      throw new InputError(
        `${chains} chains of ${this.width} values are more than the ${MAX_ARRAYS} arrays of draws ` +
          "that a fit may keep; run fewer chains, or keep fewer values",
      );
    }
    this.room = roomOfEach(settings, job.stateBytes);
    this.draws = settings.draws;
    this.goal = settings.goal;
  }

  /** Copies stored chains in, so that nothing done to the fit that they came from matters. */
  adopt(states: readonly ChainState[]): void {
    const { warmup } = this.context.settings;
    for (const state of states) {
      this.kept.set(state.chain, append(this.job.variables, warmup, state, emptyStretch(state)));
    }
  }

  checkpoint(): Checkpoint {
    const { job, draws, goal } = this;
    const { spec, settings, remembered } = this.context;
    const { seed, warmup, chainNumbers, membership } = settings;
    return {
      model: spec.name,
      fingerprints: job.fingerprints,
      corrections: job.corrections?.length ?? 0,
      ...remembered,
      ...{ seed, warmup, draws, ...(goal && { goal }), chainNumbers, ...membership },
      chains: chainNumbers.flatMap((chain) => this.kept.get(chain)?.state ?? []),
    };
  }

  column(index: number): Chains {
    const { draws } = this;
    return this.context.settings.chainNumbers.map((chain) =>
      this.kept.get(chain)!.columns.subarray(index * draws, (index + 1) * draws),
    );
  }

  /** Brings every chain to `draws` draws, in rounds that each end with a checkpoint. */
  async complete(): Promise<void> {
    const { kept, width, room } = this;
    const { task, model, variables, secondsPerIteration } = this.job;
    const { settings, pool } = this.context;
    const { seed, warmup, chainNumbers, onProgress, onCheckpoint, checkpointSeconds } = settings;
    const total = warmup + this.draws;
    const left = (chain: number): number => total - (kept.get(chain)?.state.iteration ?? 0);
    const reported = new Map<number, number>();
    const report = (chain: number, iteration: number): void => {
      // A chain also yields during long work between two iterations.
      if (iteration === (reported.get(chain) ?? 0)) return;
      reported.set(chain, iteration);
      const phase = iteration <= warmup ? "warmup" : "sampling";
      onProgress?.({ chain, phase, iteration, total });
    };
    for (const { chain, iteration } of this.checkpoint().chains) report(chain, iteration);

    for (;;) {
      const queue = chainNumbers.filter((chain) => left(chain) > 0);
      if (queue.length === 0) return;
      const seconds = secondsPerIteration * queue.reduce((sum, chain) => sum + left(chain), 0);
      const deadline = performance.now() + (onCheckpoint ? 1000 * checkpointSeconds : Infinity);
      await pool.share(queue.length, seconds, model, async (lane) => {
        while (queue.length > 0) {
          const chain = queue.shift()!;
          const before = kept.get(chain)?.state;
          const from = before && placeOf(before);
          const input = (): ChainInput<Model> => {
            const budget = deadline - performance.now();
            return { model, width, seed, chain, warmup, until: total, budget, room, from };
          };
          const stretch = await lane(task, input, (iteration) => report(chain, iteration));
          if (before && onCheckpoint) checkUnchanged("a checkpoint of this run", before);
          kept.set(chain, append(variables, warmup, before, stretch));
          if (performance.now() >= deadline) break;
        }
      });
      if (!onCheckpoint) continue;
      pool.throwIfEnded();
      await onCheckpoint({ ...this.checkpoint(), checkpointSeconds });
    }
  }

  /** Sets `draws` to what `targetEss` calls for, judged from those in hand. False if no more. */
  async raiseDraws(): Promise<boolean> {
    const { goal, draws } = this;
    if (!goal) return false;
    const { targetEss } = goal;
    const smallest = await this.smallestEss();
    if (smallest >= targetEss) {
      this.goal = undefined;
      return false;
    }
    const [{ columns }] = this.kept.values();
    const { maxDraws } = this.context.settings;
    const most = Math.min(maxDraws, Math.floor(this.room.values / (columns.length / draws)));
    if (draws >= most) {
      const advice =
        most < maxDraws
          ? `More draws ${this.room.reason}.`
          : "Resume with a larger maxDraws, or see why the chains mix slowly.";
      this.context.warn({
        code: "target-ess-missed",
        message:
          `The smallest ESS is ${Math.round(smallest)} after ${draws} draws a chain, short of ` +
          `targetEss ${targetEss}. ${advice}`,
      });
      return false;
    }
    const growth = Math.min(4, Math.max(1.25, (1.1 * targetEss) / smallest));
    this.draws = Math.min(most, Math.ceil(draws * growth));
    return true;
  }

  private async smallestEss(): Promise<number> {
    let smallest = Infinity;
    for (let index = 0; index < this.width; index++) {
      await this.context.pool.breathe();
      const chains = this.column(index);
      const isConstant = chains.every((chain) => chain.every((x) => Object.is(x, chains[0][0])));
      if (isConstant && this.draws > 1) continue;
      // The tail ESS of a quantity with few values is undefined, and says nothing against it.
      smallest = Math.min(smallest, essBulk(chains) || 0, essTail(chains) || Infinity);
    }
    return smallest;
  }
}

/** A run that takes checkpoints must be able to save its last one. */
function roomOfEach({ chainNumbers, onCheckpoint }: RunSettings, stateBytes = 0): Room {
  const chains = chainNumbers.length;
  if (!onCheckpoint) {
    return {
      values: MAX_VALUES / chains - stateBytes / 8,
      reason:
        `are more than the ${MAX_VALUES} numbers that a fit may keep over all its chains; ` +
        "ask for fewer draws or chains, or keep fewer values",
    };
  }
  return {
    values: ((MAX_SAVED_BYTES - OUTLINE_BYTES) / chains - TUNING_BYTES - stateBytes) / 8,
    reason:
      `would take a checkpoint of ${chains} chains past the 2 GB that can be saved; keep fewer ` +
      "draws or values, or run the chains apart with chainNumbers and join them with mergeFits",
  };
}
