import { addProduct, maskOf, type Operation, prepareScratch } from "./step";

/** The product of two numbers between this and its inverse neither overflows nor underflows. */
const SAFE_FACTOR = 1e150;

/** Operations that reduce their inputs to one number. */
export const SUMS = {
  /** The first input holds a constant weight for the sum of each of the others. */
  weightedSum: {
    forward({ a: weights, inputs, out }) {
      let total = 0;
      for (let k = 0; k < weights.length; k++) {
        const { value } = inputs[k + 1];
        let sum = 0;
        for (let i = 0; i < value.length; i++) sum += value[i];
        total += weights[k] * sum;
      }
      out[0] = total;
    },
    backward({ a: weights, inputs, dout }) {
      for (let k = 0; k < weights.length; k++) {
        const { adjoint } = inputs[k + 1];
        const weight = weights[k] * dout[0];
        for (let i = 0; i < adjoint.length; i++) adjoint[i] += weight;
      }
    },
  },
  dot: {
    forward({ a, b, out }) {
      let sum = 0;
      for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
      out[0] = sum;
    },
    backward({ a, b, da, db, dout }) {
      addProduct(da, b, dout, 1);
      addProduct(db, a, dout, 1);
    },
  },
  logSumExp: {
    forward({ a, out }) {
      let largest = -Infinity;
      for (let i = 0; i < a.length; i++) largest = Math.max(largest, a[i]);
      let sum = 0;
      for (let i = 0; i < a.length; i++) sum += Math.exp(a[i] - largest);
      out[0] = Number.isFinite(largest) ? largest + Math.log(sum) : largest;
    },
    backward({ a, out, da, dout }) {
      if (dout[0] === 0) return;
      for (let i = 0; i < da.length; i++) da[i] += dout[0] * Math.exp(a[i] - out[0]);
    },
  },
  /** The sum of logarithms, as the logarithms of a few products. */
  logSum: {
    forward({ a, out }) {
      let sum = 0;
      let product = 1;
      for (let i = 0; i < a.length; i++) {
        const next = product * a[i];
        if (next < SAFE_FACTOR && next > 1 / SAFE_FACTOR) product = next;
        else {
          sum += Math.log(product) + Math.log(a[i]);
          product = 1;
        }
      }
      out[0] = sum + Math.log(product);
    },
    backward({ a, da, dout }) {
      const weight = dout[0];
      for (let i = 0; i < da.length; i++) da[i] += weight / a[i];
    },
  },
  /**
   * The sum of log(exp(a) + exp(b)), which is the heart of a mixture and of a logistic regression.
   * It takes one exponential an element, and keeps the share of exp(a), which is the derivative.
   */
  logAddExpSum: {
    prepare: prepareScratch,
    forward({ a, b, out, scratch: shares }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      let sum = 0;
      let product = 1;
      for (let i = 0; i < shares.length; i++) {
        const x = a[i & ma],
          y = b[i & mb];
        const ratio = x === y ? 1 : Math.exp(-Math.abs(x - y));
        shares[i] = (x > y ? 1 : ratio) / (1 + ratio);
        sum += x > y ? x : y;
        product *= 1 + ratio;
        if (product > SAFE_FACTOR) {
          sum += Math.log(product);
          product = 1;
        }
      }
      out[0] = sum + Math.log(product);
    },
    backward({ da, db, dout, scratch: shares }) {
      addProduct(da, shares, dout, 1);
      if (db.length === 0) return;
      const mb = maskOf(db);
      const weight = dout[0];
      for (let i = 0; i < shares.length; i++) db[i & mb] += weight * (1 - shares[i]);
    },
  },
} satisfies Record<string, Operation>;
