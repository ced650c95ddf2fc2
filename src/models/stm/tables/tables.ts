import type { StmLikelihood } from "../likelihood";
import { profileToSummary, type Summarizer } from "./profile";

/**
 * Each location's profile as a function of lambda: Chebyshev series on pieces of its range.
 * A piece is its lower end, its upper end and its number of terms, then each of the p + 1 series.
 */
export interface Tables {
  /** The pieces of BLOCK_SIZE locations each, in order of location and then of lambda. */
  blocks: Float64Array[];
  /** Where each location's first piece starts in its block. */
  start: Int32Array;
  /** The peak of each location's likelihood in lambda. */
  peak: Float64Array;
  /** The sd of a normal curve that covers that likelihood. */
  width: Float64Array;
}

export const BLOCK_SIZE = 256;
export const PIECE_HEADER = 3;

/** A piece is interpolated on this many nodes, and keeps fewer terms. */
export const NODES = 17;

/** Evaluates a profile from the pieces that start at `start`. `basis` is scratch space. */
export function interpolate(
  pieces: Float64Array,
  start: number,
  series: number,
  lambda: number,
  basis: Float64Array,
  out: Float64Array,
  at: number,
): void {
  while (lambda > pieces[start + 1]) start += PIECE_HEADER + series * (pieces[start + 2] | 0);
  const lower = pieces[start];
  const upper = pieces[start + 1];
  const terms = pieces[start + 2] | 0;
  const x = (2 * lambda - lower - upper) / (upper - lower);
  for (let j = 1, before = 1, now = x; j < terms; j++) {
    basis[j] = now;
    const next = 2 * x * now - before;
    before = now;
    now = next;
  }
  for (let k = 0, from = start + PIECE_HEADER; k < series; k++, from += terms) {
    let sum = pieces[from];
    for (let j = 1; j < terms; j++) sum += pieces[from + j] * basis[j];
    out[at + k] = sum;
  }
}

/** Reads summaries from the tables, in time that does not depend on the number of subjects. */
export class TableReader implements Summarizer {
  private readonly basis = new Float64Array(NODES);

  constructor(private readonly model: StmLikelihood & { tables: Tables }) {}

  summarize(d: number, lambda: number, out: Float64Array, at: number): void {
    const { model } = this;
    const { blocks, start } = model.tables;
    interpolate(blocks[(d / BLOCK_SIZE) | 0], start[d], model.p + 1, lambda, this.basis, out, at);
    profileToSummary(model, d, lambda, out, at);
  }
}
