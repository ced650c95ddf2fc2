/** Scrambles 32 bits, one to one, so that each input bit flips about half of the output bits. */
function scramble(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return word ^ (word >>> 16);
}

const GOLDEN = 0x9e3779b9;

/**
 * A 128-bit hash that is fed in pieces. It tells seeds and data sets apart; it is not
 * cryptographic. Saved fits hold its digests, so its output must never change.
 */
export class Hasher {
  private readonly lanes = Int32Array.of(1, 2, 3, 4);

  /** Adds 32-bit words, and their count. */
  words(words: Int32Array): this {
    const lanes = this.lanes;
    let [a, b, c, d] = lanes;
    for (let i = -1; i < words.length; i++) {
      const mixed = scramble((a ^ (i < 0 ? words.length : words[i])) + GOLDEN);
      a = (b + mixed) | 0;
      b = c ^ ((mixed << 11) | (mixed >>> 21));
      c = (d + ((mixed << 22) | (mixed >>> 10))) | 0;
      d = mixed;
    }
    lanes.set([a, b, c, d]);
    return this;
  }

  /** Adds text. */
  text(text: string): this {
    const codes = new Int32Array(text.length);
    for (let i = 0; i < codes.length; i++) codes[i] = text.charCodeAt(i);
    return this.words(codes);
  }

  /** Adds numbers by value: every NaN is alike, and so are 0 and -0. */
  numbers(values: ArrayLike<number>): this {
    const block = new Float64Array(Math.min(values.length, 1024));
    const words = new Int32Array(block.buffer);
    for (let start = 0; start < values.length; start += block.length) {
      const count = Math.min(block.length, values.length - start);
      for (let i = 0; i < count; i++) {
        const value = values[start + i];
        block[i] = value === value ? value + 0 : -Number.MAX_VALUE;
      }
      this.words(words.subarray(0, 2 * count));
    }
    return this;
  }

  /** Four words that depend on everything added so far. */
  squeeze(): Int32Array {
    return this.words(new Int32Array(7)).lanes.slice();
  }

  /** The hash as 32 hexadecimal digits. */
  digest(): string {
    return Array.from(this.squeeze(), (word) => (word >>> 0).toString(16).padStart(8, "0")).join(
      "",
    );
  }
}
