import { addProduct, addTo, maskOf, type Operation, prepareScratch } from "./step";

/** The exponent of the normal density, fused. Any input may be a scalar. */
export const NORMAL = {
  /** offset - z^2 / 2 for each z = (x - mean) / sd. */
  normalKernel: {
    prepare: prepareScratch,
    forward({ a: x, b: mean, c: sd, d: offset, out }) {
      const mx = maskOf(x),
        mm = maskOf(mean),
        mo = maskOf(offset);
      const inverse = 1 / sd[0];
      for (let i = 0; i < out.length; i++) {
        const z = (x[i & mx] - mean[i & mm]) * (sd.length === 1 ? inverse : 1 / sd[i]);
        out[i] = offset[i & mo] - 0.5 * z * z;
      }
    },
    backward({ a: x, b: mean, c: sd, da: dx, db: dmean, dc: dsd, dd: doffset, dout, scratch }) {
      const mx = maskOf(x),
        mm = maskOf(mean);
      const first = 1 / sd[0];
      let toScalarSd = 0;
      for (let i = 0; i < dout.length; i++) {
        const inverse = sd.length === 1 ? first : 1 / sd[i];
        const z = (x[i & mx] - mean[i & mm]) * inverse;
        const pull = dout[i] * z * inverse;
        scratch[i] = pull;
        if (dsd.length > 1) dsd[i] += pull * z;
        else toScalarSd += pull * z;
      }
      if (dsd.length === 1) dsd[0] += toScalarSd;
      addTo(dx, scratch, -1);
      addTo(dmean, scratch, 1);
      addTo(doffset, dout, 1);
    },
  },
  /** The sum of -z^2 / 2. Keeps z / sd, its derivative with respect to each mean. */
  normalSum: {
    prepare: prepareScratch,
    forward({ a: x, b: mean, c: sd, out, scratch: pulls }) {
      const mx = maskOf(x),
        mm = maskOf(mean);
      const first = 1 / sd[0];
      let squares = 0;
      for (let i = 0; i < pulls.length; i++) {
        const inverse = sd.length === 1 ? first : 1 / sd[i];
        const z = (x[i & mx] - mean[i & mm]) * inverse;
        pulls[i] = z * inverse;
        squares += z * z;
      }
      out[0] = -0.5 * squares;
    },
    backward({ c: sd, out, da: dx, db: dmean, dc: dsd, dout, scratch: pulls }) {
      addProduct(dx, pulls, dout, -1);
      addProduct(dmean, pulls, dout, 1);
      const weight = dout[0];
      if (dsd.length === 1) dsd[0] -= (2 * weight * out[0]) / sd[0];
      else for (let i = 0; i < dsd.length; i++) dsd[i] += weight * pulls[i] * sd[i] * pulls[i];
    },
  },
  /** -|R (v, 1)|^2 / (2 sd^2), for a constant upper triangular R and a scalar sd. */
  triangularNormalSum: {
    prepare(step) {
      step.scratch = new Float64Array(step.a.length + 1);
    },
    forward({ a: v, b: factor, c: sd, out, scratch: z }) {
      const size = z.length;
      const inverse = 1 / sd[0];
      let squares = 0;
      for (let i = 0, row = 0; i < size; i++, row += size) {
        let residual = factor[row + size - 1];
        for (let j = i; j < v.length; j++) residual += factor[row + j] * v[j];
        z[i] = residual * inverse;
        squares += z[i] * z[i];
      }
      out[0] = -0.5 * squares;
    },
    backward({ b: factor, c: sd, out, da: dv, dc: dsd, dout, scratch: z }) {
      const weight = dout[0] / sd[0];
      for (let j = 0; j < dv.length; j++) {
        let sum = 0;
        for (let i = 0; i <= j; i++) sum += factor[i * z.length + j] * z[i];
        dv[j] -= weight * sum;
      }
      if (dsd.length > 0) dsd[0] -= 2 * weight * out[0];
    },
  },
} satisfies Record<string, Operation>;
