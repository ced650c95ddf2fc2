import type { Task } from "../../../run/task";
import { BLOCK } from "../../../spatial/solve";
import type { Scores } from "./scores";

/** Some locations' smoothed scores u, and the flips to try on them. */
interface FlipInput {
  scores: Scores;
  /** For each flip, a byte for each block of subjects, whose set bits are those flipped. */
  flips: Uint8Array;
}

interface FlipOutput {
  /** T = sum u / sqrt(sum u^2) at each location. */
  statistics: Float64Array;
  /** For each flip, the largest |T| over these locations. */
  largest: Float64Array;
}

/** Locations flipped at once, so that each byte of a flip is read once for all of them. */
const LANES = 4;
const PATTERNS = 2 ** BLOCK;

/**
 * The sum over a block of 8 subjects takes one of 256 values, whatever the flip. With those in a
 * table, a flip costs one addition a block.
 */
export const flipTask: Task<FlipInput, FlipOutput> = {
  name: "stm-sign-flips",
  *run({ scores, flips }) {
    const size = scores[0].length / BLOCK;
    const statistics = new Float64Array(size);
    const largest = new Float64Array(flips.length / scores.length);
    const table = new Float64Array(scores.length * PATTERNS * LANES);
    for (let row = 0; row < size; row++) {
      const [sum, length] = sumAndLength(scores, row);
      statistics[row] = sum / length;
      if (flips.length === 0) continue;
      tabulate(scores, row, length > 0 ? 1 / length : 0, table);
      if (row % LANES === LANES - 1 || row === size - 1) raise(largest, table, flips);
      if (row % 256 === 255) yield row;
    }
    return { statistics, largest };
  },
};

function sumAndLength(scores: Scores, row: number): [number, number] {
  let [sum, squares] = [0, 0];
  for (const block of scores) {
    for (let at = BLOCK * row; at < BLOCK * (row + 1); at++) {
      sum += block[at];
      squares += block[at] * block[at];
    }
  }
  return [sum, Math.sqrt(squares)];
}

/** Fills a location's lane of the table. Each subject doubles the patterns that are known. */
function tabulate(scores: Scores, row: number, scale: number, table: Float64Array): void {
  for (let b = 0; b < scores.length; b++) {
    const block = scores[b];
    const start = b * PATTERNS * LANES + (row % LANES);
    let sum = 0;
    for (let j = 0; j < BLOCK; j++) sum += block[BLOCK * row + j];
    table[start] = scale * sum;
    for (let j = 0, known = LANES; j < BLOCK; j++, known *= 2) {
      const change = 2 * scale * block[BLOCK * row + j];
      for (let at = start; at < start + known; at += LANES) table[at + known] = table[at] - change;
    }
  }
}

/** Raises each flip's largest |T| to that of the locations in the table. */
function raise(largest: Float64Array, table: Float64Array, flips: Uint8Array): void {
  for (let flip = 0, byte = 0; flip < largest.length; flip++) {
    // prettier-ignore
    let t0 = 0, t1 = 0, t2 = 0, t3 = 0;
    for (let start = 0; start < table.length; start += PATTERNS * LANES) {
      const at = start | (flips[byte++] << 2);
      t0 += table[at];
      t1 += table[at | 1];
      t2 += table[at | 2];
      t3 += table[at | 3];
    }
    const most = largest[flip];
    if (Math.abs(t0) > most || Math.abs(t1) > most || Math.abs(t2) > most || Math.abs(t3) > most) {
      largest[flip] = Math.max(Math.abs(t0), Math.abs(t1), Math.abs(t2), Math.abs(t3));
    }
  }
}
