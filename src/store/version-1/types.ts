import type { RngState, Seed } from "../../random/rng";
import type { ChainState, Checkpoint, Position } from "../../run/checkpoint";

/** A sampler's whole state, with its position somewhere inside. */
export type KernelV1 = Record<string, unknown>;

export interface ChainV1 {
  chain: number;
  iteration: number;
  rng: RngState;
  kernel: KernelV1;
  statNames: string[];
  /** A column at a time, with no names: the model's columns, then the statistics. */
  draws: Float64Array;
}

export interface CheckpointV1 {
  model: string;
  fingerprint: string;
  /** The options in their inner form, with defaults filled in. */
  settings: Record<string, unknown>;
  /** As given, but for those that held a function or an ndarray. */
  options: Record<string, unknown>;
  seed: Seed;
  warmup: number;
  draws: number;
  chainNumbers: number[];
  chains: ChainV1[];
}

export type FitV1 = Record<string, unknown> & { checkpoint: CheckpointV1 };

/** The model's columns of one chain. */
export interface ColumnsV1 {
  width: number;
  all: Float64Array;
  /** Joins `count` columns, the i-th of which is `column(i)`. */
  gather(count: number, column: (i: number) => number): Float64Array;
}

/** What one model's stored runs need beyond the rest. */
export interface ModelMigration {
  fingerprints(run: CheckpointV1): Checkpoint["fingerprints"];
  /** Options that were not stored, or whose default has changed since. */
  options?(run: CheckpointV1): Checkpoint["options"];
  place(kernel: KernelV1): Pick<ChainState, "position" | "summaries">;
  /** The draws of the run's `index`-th chain, by name. */
  draws(columns: ColumnsV1, run: CheckpointV1, index: number, fit?: FitV1): ChainState["draws"];
  /** Fields that a fit has gained since. */
  results?(fit: FitV1): Record<string, unknown>;
}

/** The position of a general sampler on a flat target, or else these parts of a model's own. */
export function positionOf(kernel: KernelV1, parts: readonly string[] = []): Position {
  if (kernel.position) return { coordinates: kernel.position, logDensity: kernel.logDensity };
  return Object.fromEntries(parts.map((name) => [name, kernel[name]]));
}
