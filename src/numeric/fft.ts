/**
 * Discrete Fourier transforms of one size, a power of two. Complex numbers are interleaved: real
 * part, then imaginary. Spectra stay in bit-reversed order, which a convolution does not mind.
 */
export class Fft {
  /** exp(-2 pi i k / size), for k below size / 2. */
  private readonly roots: Float64Array;

  constructor(readonly size: number) {
    const roots = new Float64Array(Math.max(size, 2));
    roots[0] = 1;
    // Each octave of angles is the ones before it, turned: few calls of cos, and no drift.
    for (let known = 1; known < size / 2; known *= 2) {
      const angle = (-2 * Math.PI * known) / size;
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      for (let k = 0; k < 2 * known; k += 2) {
        roots[2 * known + k] = roots[k] * cos - roots[k + 1] * sin;
        roots[2 * known + k + 1] = roots[k] * sin + roots[k + 1] * cos;
      }
    }
    this.roots = roots;
  }

  /** Turns a signal into its spectrum, in place, by decimation in frequency. */
  forward(data: Float64Array): void {
    const { size, roots } = this;
    for (let span = size, step = 2; span >= 2; span >>= 1, step <<= 1) {
      for (let start = 0; start < 2 * size; start += 2 * span) {
        for (let a = start, root = 0; a < start + span; a += 2, root += step) {
          const b = a + span;
          const re = data[a] - data[b];
          const im = data[a + 1] - data[b + 1];
          data[a] += data[b];
          data[a + 1] += data[b + 1];
          data[b] = re * roots[root] - im * roots[root + 1];
          data[b + 1] = re * roots[root + 1] + im * roots[root];
        }
      }
    }
  }

  /** Turns a spectrum back into `size` times its signal, in place, by decimation in time. */
  inverse(data: Float64Array): void {
    const { size, roots } = this;
    for (let span = 2, step = size; span <= size; span <<= 1, step >>= 1) {
      for (let start = 0; start < 2 * size; start += 2 * span) {
        for (let a = start, root = 0; a < start + span; a += 2, root += step) {
          const b = a + span;
          const re = data[b] * roots[root] + data[b + 1] * roots[root + 1];
          const im = data[b + 1] * roots[root] - data[b] * roots[root + 1];
          data[b] = data[a] - re;
          data[b + 1] = data[a + 1] - im;
          data[a] += re;
          data[a + 1] += im;
        }
      }
    }
  }
}
