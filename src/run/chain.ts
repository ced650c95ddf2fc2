import { InputError } from "../input/errors";
import { createRng, type Rng, type Seed } from "../random/rng";
import type { Kernel } from "../samplers/kernel";
import type { EvaluatorName } from "../wasm/library";
import { type ChainState, evaluatorOf, type Position, type Summaries } from "./checkpoint";
import type { Task } from "./task";

/**
 * The version of what chains `save`. Raise it when any sampler's saved state changes its shape or
 * its meaning: stored runs then tune again, so no sampler has to read an older state.
 */
export const TUNING_VERSION = 2;

/**
 * One chain of a model. Its `position` and `summaries` last from one release to the next. What it
 * `save`s beside those is a cache, from which it carries on exactly.
 */
export interface ModelChain extends Omit<Kernel, "refresh"> {
  /** Called after each step past warm-up. Writes that draw into `row`, in the user's units. */
  record(row: Float64Array): void;
  /** Long work that its next step would begin with, if there is any, for the runner to do in pieces. */
  dueWork?(): Generator<void, void> | undefined;
  /** A copy of where it stands. */
  position(): Position;
  /** A copy of any running summaries that `record` keeps. */
  summaries?(): Summaries;
  /** What runs it, if the model has a choice. */
  readonly evaluator?: EvaluatorName;
}

export interface ChainContext {
  readonly rng: Rng;
  /** The chain's number, from 0. A chain must not depend on how many others there are. */
  readonly chain: number;
  /** A chain must not depend on the number of draws either, or it could not be extended. */
  readonly warmup: number;
  /** Where a resumed chain starts, and what it has summed so far. Copy them. */
  readonly position?: Position;
  readonly summaries?: Summaries;
}

/** A chain between two iterations, without its draws. */
export type ChainPlace = Omit<ChainState, "draws" | "stats" | "digests">;

/** The most numbers that one chain may keep, and what to tell a caller who asks for more. */
export interface Room {
  values: number;
  reason: string;
}

export interface ChainInput<Model> {
  model: Model;
  width: number;
  seed: Seed;
  chain: number;
  warmup: number;
  /** The iteration to stop at. */
  until: number;
  /** Stop early once this many milliseconds have passed. */
  budget: number;
  room: Room;
  /** Without its `tuning`, the chain goes through warm-up again from its position. */
  from?: ChainPlace;
}

/** What one stretch of a chain adds. */
export interface Stretch {
  place: ChainPlace;
  statNames: string[];
  /** The new draws, a column at a time: those of `record`'s row, then the statistics. */
  columns: Float64Array;
}

/** Advances a chain. */
export type ChainTask<Model> = Task<ChainInput<Model>, Stretch>;

const REPORTS = 50;
const REPORT_MILLISECONDS = 25;

/** Makes the task that runs a model's chains. `create` builds a chain from plain data. */
export function chainTask<Model>(
  name: string,
  create: (model: Model, context: ChainContext) => ModelChain,
): ChainTask<Model> {
  return {
    name,
    *run(input) {
      const { model, seed, chain, warmup, until, budget, from } = input;
      const rng = createRng(seed, `chain ${chain}`);
      const { position, summaries, tuning } = from ?? {};
      const kernel = create(model, { rng, chain, warmup, position, summaries });
      if (tuning) kernel.restore(tuning.state);
      if (from) rng.restore(from.rng);
      const cursor = new Cursor(kernel, input);
      const deadline = performance.now() + budget;
      const longest = Math.ceil(until / REPORTS);
      // Reading the clock costs as much as a cheap step, so it is read once a stride.
      for (let stride = 1; cursor.iteration < until;) {
        for (let work; (work = kernel.dueWork?.());) {
          for (let last = performance.now(); !work.next().done;) {
            if (performance.now() - last < REPORT_MILLISECONDS) continue;
            yield cursor.iteration;
            last = performance.now();
          }
        }
        const start = performance.now();
        cursor.advance(stride);
        const now = performance.now();
        const affordable = Math.ceil((stride * REPORT_MILLISECONDS) / (now - start));
        stride = Math.min(2 * stride, longest, affordable);
        yield cursor.iteration;
        if (now >= deadline) break;
      }
      const { iteration, steps, statNames } = cursor;
      const place: ChainPlace = {
        chain,
        iteration,
        rng: rng.save(),
        position: kernel.position(),
        ...(kernel.summaries && { summaries: kernel.summaries() }),
        ...evaluatorOf(from ? [from, kernel] : [kernel]),
        tuning: { version: TUNING_VERSION, steps, state: kernel.save() },
      };
      return { place, statNames, columns: cursor.columns() };
    },
  };
}

/** Steps a kernel through warm-up and sampling, and keeps its draws. */
class Cursor {
  readonly statNames: string[];
  /** Steps since this warm-up began: fewer than `iteration` in a chain that has tuned again. */
  steps: number;
  private readonly warmup: number;
  private readonly row: Float64Array;
  private readonly store: Float64Array;
  private readonly earlier: number;
  private readonly capacity: number;
  private kept = 0;

  constructor(
    private readonly kernel: ModelChain,
    { width, warmup, until, room, from }: ChainInput<unknown>,
  ) {
    this.statNames = Object.keys(kernel.stats);
    const columns = width + this.statNames.length;
    const draws = until - warmup;
    if (columns * draws > room.values) {
      throw new InputError(`chains of ${draws} draws of ${columns} values ${room.reason}`);
    }
    this.warmup = warmup;
    this.steps = from?.tuning?.steps ?? 0;
    this.earlier = Math.max(0, (from?.iteration ?? 0) - warmup);
    this.capacity = draws - this.earlier;
    this.row = new Float64Array(width);
    this.store = new Float64Array(columns * this.capacity);
  }

  get iteration(): number {
    const draws = this.earlier + this.kept;
    return draws > 0 ? this.warmup + draws : this.steps;
  }

  /** Takes this many steps, or as many as fill the store, or come before long work. */
  advance(steps: number): void {
    const { kernel, row, store, capacity, statNames, warmup } = this;
    for (let i = 0; i < steps && this.kept < capacity; i++) {
      if (i > 0 && kernel.dueWork?.()) return;
      if (this.steps === warmup) kernel.endWarmup();
      kernel.step();
      if (this.steps++ < warmup) continue;
      kernel.record(row);
      let at = this.kept++;
      for (let j = 0; j < row.length; j++, at += capacity) store[at] = row[j];
      const stats = kernel.stats;
      for (let j = 0; j < statNames.length; j++, at += capacity) store[at] = stats[statNames[j]];
    }
  }

  columns(): Float64Array {
    const { store, kept, capacity } = this;
    if (kept === capacity) return store;
    const count = store.length / capacity;
    const columns = new Float64Array(count * kept);
    for (let j = 0; j < count; j++) {
      columns.set(store.subarray(j * capacity, j * capacity + kept), j * kept);
    }
    return columns;
  }
}
