import { type Operation, prepareScratch } from "./step";

/** Operations that move elements about, or run along them. */
export const SEQUENCE = {
  /** The elements at the step's integers. */
  gather: {
    forward({ a, integers, out }) {
      for (let i = 0; i < out.length; i++) out[i] = a[integers[i]];
    },
    backward({ integers, da, dout }) {
      for (let i = 0; i < dout.length; i++) da[integers[i]] += dout[i];
    },
  },
  concat: {
    forward({ inputs, out }) {
      for (let k = 0, at = 0; k < inputs.length; k++) {
        const { value } = inputs[k];
        for (let i = 0; i < value.length; i++) out[at++] = value[i];
      }
    },
    backward({ inputs, dout }) {
      for (let k = 0, at = 0; k < inputs.length; at += inputs[k++].value.length) {
        const { adjoint } = inputs[k];
        for (let i = 0; i < adjoint.length; i++) adjoint[i] += dout[at + i];
      }
    },
  },
  /** out[t] = a[t] + b[0] out[t - 1] + b[1] out[t - 2] + ..., with zeros before the start. */
  recurrence: {
    prepare: prepareScratch,
    forward({ a, b, out }) {
      const first = b[0];
      let last = 0;
      for (let t = 0; t < out.length; t++) {
        last = a[t] + first * last;
        for (let k = 1; k < b.length && k < t; k++) last += b[k] * out[t - 1 - k];
        out[t] = last;
      }
    },
    // The adjoints obey the same recurrence, backward in time.
    backward({ b, out, da, db, dout, scratch: totals }) {
      const size = out.length;
      const first = b[0];
      let last = 0;
      for (let t = size - 1; t >= 0; t--) {
        last = dout[t] + first * last;
        for (let k = 1; k < b.length && t + 1 + k < size; k++) last += b[k] * totals[t + 1 + k];
        totals[t] = last;
        if (da.length > 0) da[t] += last;
      }
      for (let k = 0; k < db.length; k++) {
        let sum = 0;
        for (let t = k + 1; t < size; t++) sum += totals[t] * out[t - 1 - k];
        db[k] += sum;
      }
    },
  },
} satisfies Record<string, Operation>;
