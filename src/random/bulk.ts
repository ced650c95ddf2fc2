import { NORMAL_FILLERS } from "./fill-normal";
import { blockRng, type Rng } from "./rng";
import { LAYERS, normalAtEdge, WIDTHS } from "./ziggurat";

/**
 * Fills arrays with random numbers, for samplers that need millions of them, in a fraction of the time
 * that a stream takes. Each number comes from 32 bits of Doty-Humphrey's generator sfc32. Every fill
 * seeds that afresh from the stream, which also settles the rare hard cases, so there is nothing to save.
 */
export class BulkRandom {
  private readonly words: Int32Array;

  /** @param capacity The most numbers in one fill. */
  constructor(
    private readonly rng: Rng,
    capacity: number,
  ) {
    this.words = new Int32Array(capacity);
  }

  /** Uniform on (0, 1). */
  uniform(out: Float64Array, count: number): void {
    const words = this.draw(count);
    for (let i = 0; i < count; i++) out[i] = uniformOf(words[i]);
  }

  normal(out: Float64Array, count: number): void {
    const words = this.draw(count);
    const widths = WIDTHS;
    for (let i = 0; i < count; i++) {
      // The last 8 bits choose the layer, and the rest a signed place along it.
      const layer = words[i] & (LAYERS - 1);
      const x = ((words[i] >> 8) + 0.5) * 2 ** -23 * widths[layer];
      out[i] = x;
      if (Math.abs(x) >= widths[layer + 1]) out[i] = normalAtEdge(layer, x, this.rng);
    }
  }

  /**
   * Gamma with rate 1, for the shapes from `first` on, which are at least 1. By Marsaglia and Tsang's
   * method, d (1 + t)^3 for a normal t of variance 1 / (9 d) is accepted with the log probability
   * 3 d (log(1 + t) - t + t^2 / 2 - t^3 / 3). By Taylor's theorem that is at least
   * -3 d t^4 / (4 min(1, 1 + t)), which nearly always saves the logarithms.
   */
  gamma(out: Float64Array, count: number, shapes: Float64Array, first: number): void {
    this.normal(out, count);
    const words = this.draw(count);
    for (let i = 0; i < count; i++) {
      const d = shapes[first + i] - 1 / 3;
      const t = out[i] / Math.sqrt(9 * d);
      const u = uniformOf(words[i]);
      const loss = 0.75 * d * t * t * t * t;
      out[i] = d * (1 + t) * (1 + t) * (1 + t);
      if (loss < (1 - u) * (1 - Math.abs(t))) continue;
      if (Math.log(u) < 3 * d * (Math.log1p(t) - t * (1 - t * (1 / 2 - t / 3)))) continue;
      out[i] = this.rng.gamma(shapes[first + i]);
    }
  }

  private draw(count: number): Int32Array {
    const { words, rng } = this;
    // prettier-ignore
    let a = wordOf(rng), b = wordOf(rng), c = wordOf(rng), counter = wordOf(rng);
    for (let i = 0; i < count; i++) {
      const word = (a + b + counter) | 0;
      counter = (counter + 1) | 0;
      a = b ^ (b >>> 9);
      b = (c + (c << 3)) | 0;
      c = (((c << 21) | (c >>> 11)) + word) | 0;
      words[i] = word;
    }
    return words;
  }
}

const BLOCK = 512;

/** A stream that takes its uniform numbers in bulk, for millions of draws from any distribution. */
export function quickRng(rng: Rng): Rng {
  const bulk = new BulkRandom(rng, BLOCK);
  const quick = blockRng(BLOCK, (block) => bulk.uniform(block, BLOCK));
  NORMAL_FILLERS.set(quick, (out) => {
    for (let at = 0; at < out.length; at += BLOCK)
      bulk.normal(out.subarray(at), Math.min(BLOCK, out.length - at));
  });
  return quick;
}

function wordOf(rng: Rng): number {
  return (rng.uniform() * 2 ** 32) | 0;
}

function uniformOf(word: number): number {
  return (word + 0.5) * 2 ** -32 + 0.5;
}
