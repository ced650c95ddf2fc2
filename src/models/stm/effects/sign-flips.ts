import { dot } from "../../../numeric/vectors";
import type { Task } from "../../../run/task";
import { BLOCK } from "../../../spatial/solve";
import type { FlipGeometry } from "./flip-geometry";
import type { Scores } from "./scores";

/** Some locations' smoothed scores, and the flips to try on them. */
export interface FlipInput {
  scores: Scores;
  geometry: FlipGeometry;
  /** For each flip, a byte for each block of subjects, whose set bits are those flipped. */
  flips: Uint8Array;
}

/** What the flips found at those locations. */
export interface FlipOutput {
  /** T = sum u / sqrt(sum u^2) at each location. */
  statistics: Float64Array;
  /** For each flip, the largest T^2 over these locations. */
  largest: Float64Array;
}

/** Locations whose sums are flipped at once, so that a flip's bytes are read once for them all. */
const LANES = 4;

/**
 * A flip's sum of squares is at least u'u - |a|^2. It is worked out only if T^2 would be a new
 * largest with |a|^2 at this many times its mean, which fewer than 3 flips in 1,000 pass.
 */
const SCREEN = 9;

/** The statistic at each location, and its largest value under each flip. */
export const flipTask: Task<FlipInput, FlipOutput> = {
  name: "stm-sign-flips",
  *run(input) {
    const size = input.scores.residuals[0].length / BLOCK;
    const statistics = new Float64Array(size);
    const flipper = new Flipper(input);
    for (let first = 0; first < size; first += LANES) {
      const count = Math.min(LANES, size - first);
      for (let lane = 0; lane < count; lane++) {
        statistics[first + lane] = flipper.load(first + lane, lane);
      }
      if (input.flips.length > 0) flipper.flip(count);
      if (first % 128 === 0) yield first;
    }
    return { statistics, largest: flipper.largest };
  },
};

/** A signed sum over 8 subjects has one of 256 values, so with tables it takes one addition. */
class Flipper {
  readonly largest: Float64Array;
  private readonly blocks: number;
  /** For each lane u and f, both divided by the length of u. */
  private readonly shares: Float64Array[];
  private readonly residuals: Float64Array[];
  private readonly terms: Float64Array;
  private readonly sumTable: Float64Array;
  /** For each flip, each lane's sum of s u. */
  private readonly sums: Float64Array;
  /** For each direction, a and b side by side. Few flips need them, so these go by half bytes. */
  private readonly refitTables: Float64Array[];

  constructor(private readonly input: FlipInput) {
    const blocks = (this.blocks = input.scores.residuals.length);
    const vector = (): Float64Array => new Float64Array(BLOCK * blocks);
    this.largest = new Float64Array(input.flips.length / blocks);
    this.shares = Array.from({ length: LANES }, vector);
    this.residuals = Array.from({ length: LANES }, vector);
    this.terms = vector();
    this.sumTable = new Float64Array(blocks * 256 * LANES);
    this.sums = new Float64Array(this.largest.length * LANES);
    this.refitTables = input.geometry.directions.map(() => new Float64Array(blocks * 2 * 16 * 2));
  }

  /** Puts a location in a lane, and returns its T: NaN if all of its scores are 0. */
  load(row: number, lane: number): number {
    const { residuals, shares } = this.input.scores;
    const { covariate } = this.input.geometry;
    const [u, f] = [this.shares[lane], this.residuals[lane]];
    for (let i = 0; i < covariate.length; i++) {
      f[i] = residuals[i >> 3][BLOCK * row + (i & 7)];
      u[i] = shares ? shares[i >> 3][BLOCK * row + (i & 7)] : covariate[i] * f[i];
    }
    const scale = 1 / Math.sqrt(dot(u, u));
    let sum = 0;
    for (let i = 0; i < covariate.length; i++) {
      f[i] *= scale;
      sum += u[i] *= scale;
    }
    return sum;
  }

  /** Raises each flip's largest T^2 to that of the first `count` lanes. */
  flip(count: number): void {
    for (let lane = 0; lane < count; lane++) {
      tabulate(this.shares[lane], 8, this.sumTable, lane, LANES);
    }
    this.sumFlips();
    for (let lane = 0; lane < count; lane++) this.raise(lane);
  }

  private sumFlips(): void {
    const { sums, sumTable: table } = this;
    const { flips } = this.input;
    for (let to = 0, byte = 0; to < sums.length; to += LANES) {
      // prettier-ignore
      let t0 = 0, t1 = 0, t2 = 0, t3 = 0;
      for (let start = 0; start < table.length; start += 256 * LANES) {
        const at = start | (flips[byte++] << 2);
        t0 += table[at];
        t1 += table[at | 1];
        t2 += table[at | 2];
        t3 += table[at | 3];
      }
      sums[to] = t0;
      sums[to | 1] = t1;
      sums[to | 2] = t2;
      sums[to | 3] = t3;
    }
  }

  private raise(lane: number): void {
    const { largest, sums } = this;
    const { leverage } = this.input.geometry;
    const u = this.shares[lane];
    let leastSquares = 1;
    for (let i = 0; i < leverage.length; i++) leastSquares -= SCREEN * leverage[i] * u[i] * u[i];
    let isTabulated = false;
    for (let flip = 0; flip < largest.length; flip++) {
      const square = sums[flip * LANES + lane] ** 2;
      if (!(square > leastSquares * largest[flip])) continue;
      if (!isTabulated) this.tabulateRefits(lane);
      isTabulated = true;
      const squares = this.sumOfSquares(flip);
      if (squares > 1e-10 && square > squares * largest[flip]) largest[flip] = square / squares;
    }
  }

  private tabulateRefits(lane: number): void {
    const { terms, refitTables } = this;
    const { directions, refits } = this.input.geometry;
    const [u, f] = [this.shares[lane], this.residuals[lane]];
    for (let k = 0; k < directions.length; k++) {
      const [direction, refit] = [directions[k], refits[k]];
      for (let i = 0; i < direction.length; i++) terms[i] = u[i] * direction[i];
      tabulate(terms, 4, refitTables[k], 0, 2);
      for (let i = 0; i < refit.length; i++) terms[i] = f[i] * refit[i];
      tabulate(terms, 4, refitTables[k], 1, 2);
    }
  }

  private sumOfSquares(flip: number): number {
    const { blocks, refitTables } = this;
    const { flips } = this.input;
    let squares = 1;
    for (let k = 0; k < refitTables.length; k++) {
      const table = refitTables[k];
      let a = 0;
      let b = 0;
      for (let block = 0; block < blocks; block++) {
        const byte = flips[flip * blocks + block];
        const low = (block << 6) | ((byte & 15) << 1);
        const high = (block << 6) | 32 | ((byte >> 4) << 1);
        a += table[low] + table[high];
        b += table[low | 1] + table[high | 1];
      }
      squares += b * (b - 2 * a);
    }
    return squares;
  }
}

/**
 * For each run of `bits` terms, writes its sum under every pattern of signs to one lane of a table.
 * Each term doubles the patterns that are known.
 */
function tabulate(
  terms: Float64Array,
  bits: number,
  table: Float64Array,
  lane: number,
  lanes: number,
): void {
  for (let first = 0, start = lane; first < terms.length; first += bits, start += lanes << bits) {
    let sum = 0;
    for (let j = 0; j < bits; j++) sum += terms[first + j];
    table[start] = sum;
    for (let j = 0, known = lanes; j < bits; j++, known *= 2) {
      const change = 2 * terms[first + j];
      for (let at = start; at < start + known; at += lanes) table[at + known] = table[at] - change;
    }
  }
}
