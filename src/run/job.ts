import type { Chains } from "../diagnostics/chains";
import type { ChainTask } from "./chain";
import type { Checkpoint, Position, Summaries } from "./checkpoint";
import type { Variable } from "./kept-draws";
import type { FitBase } from "./types";

/** A change that a release made to a model's posterior. Draws from either side must not mix. */
export interface Correction {
  /** Whether it changed the posterior of this input. */
  applies: boolean;
  /** Follows "this release". */
  change: string;
}

/** A model's chains, ready to run. */
export interface ChainJob<Model, Options> {
  task: ChainTask<Model>;
  /** What each chain is built from. If it is plain data, chains can run on workers. */
  model: Model;
  /** What `record` writes for a draw, in order. The names are part of the stored format. */
  variables: readonly Variable[];
  /** Of the input as given, not of results of `Math.log` and the like, which vary by engine. */
  fingerprints: Checkpoint["fingerprints"];
  /**
   * What some options come to: each one that shapes the chains, by its public name, with its
   * default filled in. A stored run's options are read through it too, so it is never stored.
   */
  settings(options: Options): Record<string, unknown>;
  /** Oldest first. Only ever add to it: a checkpoint holds its length. */
  corrections?: readonly Correction[];
  /**
   * Throws unless a stored chain is of this posterior, where fingerprints cannot tell.
   *
   * @param lastDraw The row recorded at `position`, if there was one.
   */
  recognize?(stored: Checkpoint, position: Position, lastDraw?: Float64Array): void;
  /** A rough guess, which decides whether workers pay. */
  secondsPerIteration: number;
  /** The most that a chain's position, summaries and tuning take, if that can be a lot. */
  stateBytes?: number;
}

/** Finished chains, in order of their numbers. */
export interface ChainResults {
  /** The draws of one column of `record`'s row. */
  column(index: number): Chains;
  /** Those of the chains that keep any. The checkpoint shares these: read only. */
  summaries: Summaries[];
  /** Spread this into the fit. Later warnings still reach its `warnings`. */
  base: FitBase;
}
