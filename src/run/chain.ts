import { createRng, type Rng, type RngState, type Seed } from "../random/rng";
import type { Kernel, KernelState } from "../samplers/kernel";
import type { Task } from "./task";

/** One chain of a model: a kernel that owns its position, so `save` includes it. */
export interface ModelChain extends Omit<Kernel, "refresh"> {
  /**
   * Called after each step past warm-up. Writes that draw into `row`, in the user's units, and
   * updates any running summaries (which `save` then includes).
   */
  record(row: Float64Array): void;
}

export interface ChainContext {
  readonly rng: Rng;
  /** The chain's number, from 0. A chain must not depend on how many others there are. */
  readonly chain: number;
  /** A chain must not depend on the number of draws either, or it could not be extended. */
  readonly warmup: number;
}

/** A chain between two iterations, as plain data. */
export interface ChainState {
  chain: number;
  /** Iterations done, warm-up included. */
  iteration: number;
  rng: RngState;
  kernel: KernelState;
  statNames: string[];
  /** The kept draws, a column at a time: the model's columns, then the statistics. */
  draws: Float64Array;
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
  from?: Pick<ChainState, "iteration" | "rng" | "kernel">;
}

/** Advances a chain. The state that it returns holds the new draws only. */
export type ChainTask<Model> = Task<ChainInput<Model>, ChainState>;

const REPORTS = 50;
const REPORT_MILLISECONDS = 25;

/** Makes the task that runs a model's chains. `create` builds a chain from plain data. */
export function chainTask<Model>(
  name: string,
  create: (model: Model, context: ChainContext) => ModelChain,
): ChainTask<Model> {
  return {
    name,
    *run({ model, width, seed, chain, warmup, until, budget, from }) {
      const rng = createRng(seed, `chain ${chain}`);
      const kernel = create(model, { rng, chain, warmup });
      if (from) {
        kernel.restore(from.kernel);
        rng.restore(from.rng);
      }
      const cursor = new Cursor(kernel, width, warmup, from?.iteration ?? 0, until);
      const deadline = performance.now() + budget;
      const longest = Math.ceil(until / REPORTS);
      // Reading the clock costs as much as a cheap step, so it is read once a stretch.
      for (let stretch = 1; cursor.iteration < until;) {
        const start = performance.now();
        cursor.advance(Math.min(stretch, until - cursor.iteration));
        const now = performance.now();
        const affordable = Math.ceil((stretch * REPORT_MILLISECONDS) / (now - start));
        stretch = Math.min(2 * stretch, longest, affordable);
        yield cursor.iteration;
        if (now >= deadline) break;
      }
      const { iteration, statNames } = cursor;
      const draws = cursor.draws();
      return { chain, iteration, rng: rng.save(), kernel: kernel.save(), statNames, draws };
    },
  };
}

/** Steps a kernel through warm-up and sampling, and keeps its draws. */
class Cursor {
  readonly statNames: string[];
  private readonly row: Float64Array;
  private readonly store: Float64Array;
  private readonly capacity: number;
  private kept = 0;

  constructor(
    private readonly kernel: ModelChain,
    width: number,
    private readonly warmup: number,
    public iteration: number,
    until: number,
  ) {
    this.statNames = Object.keys(kernel.stats);
    this.row = new Float64Array(width);
    this.capacity = Math.max(0, until - Math.max(iteration, warmup));
    this.store = new Float64Array((width + this.statNames.length) * this.capacity);
  }

  advance(steps: number): void {
    const { kernel, row, store, capacity, statNames, warmup } = this;
    for (let i = 0; i < steps; i++) {
      if (this.iteration === warmup) kernel.endWarmup();
      kernel.step();
      if (this.iteration++ < warmup) continue;
      kernel.record(row);
      let at = this.kept++;
      for (let j = 0; j < row.length; j++, at += capacity) store[at] = row[j];
      const stats = kernel.stats;
      for (let j = 0; j < statNames.length; j++, at += capacity) store[at] = stats[statNames[j]];
    }
  }

  draws(): Float64Array {
    const { store, kept, capacity } = this;
    if (kept === capacity) return store;
    const columns = store.length / capacity;
    const draws = new Float64Array(columns * kept);
    for (let j = 0; j < columns; j++) {
      draws.set(store.subarray(j * capacity, j * capacity + kept), j * kept);
    }
    return draws;
  }
}
