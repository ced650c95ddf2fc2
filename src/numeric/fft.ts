/**
 * Discrete Fourier transforms of one size, a power of two. Complex numbers are interleaved: real
 * part, then imaginary.
 */
export class Fft {
  readonly size: number;
  /** Where the real part of each frequency lies after `transform`, which leaves them shuffled. */
  readonly places: Int32Array;
  /** exp(-2 pi i k / size), for k below size. */
  private readonly roots: Float64Array;

  constructor(size: number) {
    // As an integer, or every index derived from it is worked out in floating point.
    this.size = size |= 0;
    const places = (this.places = new Int32Array(size));
    const roots = (this.roots = new Float64Array(2 * size));
    roots[0] = 1;
    // Each octave of angles is the ones before it, turned: few calls of cos, and no drift.
    for (let known = 1; known < size; known *= 2) {
      const cos = Math.cos((2 * Math.PI * known) / size);
      const sin = -Math.sin((2 * Math.PI * known) / size);
      for (let k = 0; k < known; k++) {
        roots[2 * (known + k)] = roots[2 * k] * cos - roots[2 * k + 1] * sin;
        roots[2 * (known + k) + 1] = roots[2 * k] * sin + roots[2 * k + 1] * cos;
        places[known + k] = places[k] + size / known;
      }
    }
  }

  /** Turns a signal into its spectrum, in place, by decimation in frequency. */
  transform(data: Float64Array): void {
    let length = this.size;
    for (; length >= 4; length >>= 2) this.splitInFour(data, length);
    if (length === 1) return;
    for (let a = 0; a < data.length; a += 4) {
      const re = data[a + 2];
      const im = data[a + 3];
      data[a + 2] = data[a] - re;
      data[a + 3] = data[a + 1] - im;
      data[a] += re;
      data[a + 1] += im;
    }
  }

  /** Turns each transform of this `length` into four, of the frequencies 0, 2, 1 and 3 modulo 4. */
  private splitInFour(data: Float64Array, length: number): void {
    const { roots } = this;
    const quarter = length >> 1;
    const step = ((2 * this.size) / length) | 0;
    for (let start = 0; start < data.length; start += 2 * length) {
      for (let a = start, root = 0; a < start + quarter; a += 2, root += step) {
        const b = a + quarter;
        const c = b + quarter;
        const d = c + quarter;
        const aRe = data[a];
        const aIm = data[a + 1];
        const bRe = data[b];
        const bIm = data[b + 1];
        const cRe = data[c];
        const cIm = data[c + 1];
        const dRe = data[d];
        const dIm = data[d + 1];
        data[a] = aRe + cRe + (bRe + dRe);
        data[a + 1] = aIm + cIm + (bIm + dIm);
        turn(data, b, aRe + cRe - (bRe + dRe), aIm + cIm - (bIm + dIm), roots, 2 * root);
        turn(data, c, aRe - cRe + (bIm - dIm), aIm - cIm - (bRe - dRe), roots, root);
        turn(data, d, aRe - cRe - (bIm - dIm), aIm - cIm + (bRe - dRe), roots, 3 * root);
      }
    }
  }
}

/** Stores re + i im times a root of unity. */
function turn(
  data: Float64Array,
  at: number,
  re: number,
  im: number,
  roots: Float64Array,
  root: number,
): void {
  const cos = roots[root];
  const sin = roots[root + 1];
  data[at] = re * cos - im * sin;
  data[at + 1] = re * sin + im * cos;
}
