import { digamma } from "../../numeric/digamma";
import { logGamma, logGammaRatio } from "../../numeric/log-gamma";
import { logistic } from "../../numeric/log-scale";
import { addProduct, addTo, maskOf, type Operation, prepareScratch } from "./step";

/** Up to here, the plain difference of two log gammas is good to 1e-12, and much quicker. */
const LARGE_SHAPE = 1000;

/** Functions of two or three inputs, element by element. Any input may be a scalar. */
export const BINARY = {
  add: {
    forward({ a, b, out }) {
      const longer = a.length < b.length ? b : a;
      const other = a.length < b.length ? a : b;
      const scalar = other[0];
      if (other.length === 1) for (let i = 0; i < out.length; i++) out[i] = longer[i] + scalar;
      else for (let i = 0; i < out.length; i++) out[i] = a[i] + b[i];
    },
    backward({ da, db, dout }) {
      addTo(da, dout, 1);
      addTo(db, dout, 1);
    },
  },
  sub: {
    forward({ a, b, out }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      for (let i = 0; i < out.length; i++) out[i] = a[i & ma] - b[i & mb];
    },
    backward({ da, db, dout }) {
      addTo(da, dout, 1);
      addTo(db, dout, -1);
    },
  },
  mul: {
    forward({ a, b, out }) {
      const longer = a.length < b.length ? b : a;
      const other = a.length < b.length ? a : b;
      const scalar = other[0];
      if (other.length === 1) for (let i = 0; i < out.length; i++) out[i] = longer[i] * scalar;
      else for (let i = 0; i < out.length; i++) out[i] = a[i] * b[i];
    },
    backward({ a, b, da, db, dout }) {
      addProduct(da, dout, b, 1);
      addProduct(db, dout, a, 1);
    },
  },
  div: {
    prepare: prepareScratch,
    forward({ a, b, out }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      for (let i = 0; i < out.length; i++) out[i] = a[i & ma] / b[i & mb];
    },
    backward({ b, out, da, db, dout, scratch }) {
      const mb = maskOf(b);
      for (let i = 0; i < out.length; i++) scratch[i] = dout[i] / b[i & mb];
      addTo(da, scratch, 1);
      addProduct(db, scratch, out, -1);
    },
  },
  pow: {
    forward({ a, b, out }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      for (let i = 0; i < out.length; i++) out[i] = a[i & ma] ** b[i & mb];
    },
    backward({ a, b, out, da, db, dout }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      for (let i = 0; i < out.length; i++) {
        const base = a[i & ma],
          power = b[i & mb];
        if (da.length > 0 && (base !== 0 || power >= 1))
          da[i & ma] += dout[i] * power * base ** (power - 1);
        if (db.length > 0 && base !== 0) db[i & mb] += dout[i] * out[i] * Math.log(base);
      }
    },
  },
  max: {
    forward({ a, b, out }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      for (let i = 0; i < out.length; i++) out[i] = Math.max(a[i & ma], b[i & mb]);
    },
    backward({ a, b, da, db, dout }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      for (let i = 0; i < dout.length; i++) {
        const larger = a[i & ma] >= b[i & mb] ? da : db;
        if (larger.length > 0) larger[i & maskOf(larger)] += dout[i];
      }
    },
  },
  /** log(exp(a) + exp(b)). */
  logAddExp: {
    forward({ a, b, out }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      for (let i = 0; i < out.length; i++) {
        const x = a[i & ma],
          y = b[i & mb];
        out[i] = x === y ? x + Math.LN2 : Math.max(x, y) + Math.log1p(Math.exp(-Math.abs(x - y)));
      }
    },
    backward({ a, b, da, db, dout }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      for (let i = 0; i < dout.length; i++) {
        const x = a[i & ma],
          y = b[i & mb];
        const ratio = x === y ? 1 : Math.exp(-Math.abs(x - y));
        const larger = dout[i] / (1 + ratio);
        if (da.length > 0) da[i & ma] += x > y ? larger : larger * ratio;
        if (db.length > 0) db[i & mb] += x > y ? larger * ratio : larger;
      }
    },
  },
  /** a log b, which is 0 where a is, as long as b is not negative. */
  xLogY: {
    forward({ a, b, out }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      for (let i = 0; i < out.length; i++) {
        const x = a[i & ma],
          y = b[i & mb];
        out[i] = x === 0 && y >= 0 ? 0 : x * Math.log(y);
      }
    },
    backward({ a, b, da, db, dout }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      for (let i = 0; i < dout.length; i++) {
        if (dout[i] === 0) continue;
        const x = a[i & ma],
          y = b[i & mb];
        if (da.length > 0) da[i & ma] += dout[i] * Math.log(y);
        if (db.length > 0 && x !== 0) db[i & mb] += (dout[i] * x) / y;
      }
    },
  },
  /** log Gamma(a + b) - log Gamma(a), which keeps its digits for a large a. */
  logGammaRatio: {
    forward({ a, b, out }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      const first = logGamma(a[0]);
      for (let i = 0; i < out.length; i++) {
        const x = a[i & ma],
          step = b[i & mb];
        if (x > LARGE_SHAPE) out[i] = logGammaRatio(x, step);
        else out[i] = logGamma(x + step) - (ma === 0 ? first : logGamma(x));
      }
    },
    backward({ a, b, da, db, dout }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      const first = digamma(a[0]);
      for (let i = 0; i < dout.length; i++) {
        const after = digamma(a[i & ma] + b[i & mb]);
        if (da.length > 0) da[i & ma] += dout[i] * (after - (ma === 0 ? first : digamma(a[i])));
        if (db.length > 0) db[i & mb] += dout[i] * after;
      }
    },
  },
  /** The logarithm of the indicator of a <= b. */
  logAtMost: {
    forward({ a, b, out }) {
      const ma = maskOf(a),
        mb = maskOf(b);
      for (let i = 0; i < out.length; i++) out[i] = a[i & ma] <= b[i & mb] ? 0 : -Infinity;
    },
    backward() {},
  },
  /** b + (c - b) logistic(a), measured from the nearer end so that it never passes either. */
  between: {
    prepare: prepareScratch,
    forward({ a, b, c, out, scratch: shares }) {
      const mb = maskOf(b),
        mc = maskOf(c);
      for (let i = 0; i < out.length; i++) {
        const lower = b[i & mb],
          upper = c[i & mc];
        shares[i] = logistic(-Math.abs(a[i]));
        const distance = (upper - lower) * shares[i];
        out[i] = a[i] > 0 ? upper - distance : lower + distance;
      }
    },
    backward({ a, b, c, da, db, dc, dout, scratch: shares }) {
      const mb = maskOf(b),
        mc = maskOf(c);
      for (let i = 0; i < dout.length; i++) {
        const share = a[i] > 0 ? 1 - shares[i] : shares[i];
        if (da.length > 0) da[i] += dout[i] * (c[i & mc] - b[i & mb]) * shares[i] * (1 - shares[i]);
        if (db.length > 0) db[i & mb] += dout[i] * (1 - share);
        if (dc.length > 0) dc[i & mc] += dout[i] * share;
      }
    },
  },
} satisfies Record<string, Operation>;
