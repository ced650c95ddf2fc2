import { digamma } from "../../numeric/digamma";
import { logGamma } from "../../numeric/log-gamma";
import { logistic } from "../../numeric/log-scale";
import { normalCdf, normalLogPdf } from "../../numeric/normal";
import type { Operation } from "./step";

/**
 * Functions of each element. Each has loops of its own: one loop that took the function as an
 * argument could not inline it, and would box every number.
 */
export const UNARY = {
  exp: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.exp(a[i]);
    },
    backward({ out, da, dout }) {
      for (let i = 0; i < da.length; i++) da[i] += dout[i] * out[i];
    },
  },
  expm1: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.expm1(a[i]);
    },
    backward({ a, da, dout }) {
      for (let i = 0; i < da.length; i++) da[i] += dout[i] * Math.exp(a[i]);
    },
  },
  log: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.log(a[i]);
    },
    backward({ a, da, dout }) {
      // A mixture weight of 0 has no effect, and must not give 0 / 0.
      for (let i = 0; i < da.length; i++) if (dout[i] !== 0) da[i] += dout[i] / a[i];
    },
  },
  log1p: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.log1p(a[i]);
    },
    backward({ a, da, dout }) {
      for (let i = 0; i < da.length; i++) da[i] += dout[i] / (1 + a[i]);
    },
  },
  sqrt: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.sqrt(a[i]);
    },
    backward({ out, da, dout }) {
      // An element that is 0 at all nearby points, such as a point's distance to itself, has no slope.
      for (let i = 0; i < da.length; i++) if (out[i] !== 0) da[i] += (0.5 * dout[i]) / out[i];
    },
  },
  square: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = a[i] * a[i];
    },
    backward({ a, da, dout }) {
      for (let i = 0; i < da.length; i++) da[i] += 2 * dout[i] * a[i];
    },
  },
  abs: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.abs(a[i]);
    },
    backward({ a, da, dout }) {
      for (let i = 0; i < da.length; i++) da[i] += dout[i] * Math.sign(a[i]);
    },
  },
  sin: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.sin(a[i]);
    },
    backward({ a, da, dout }) {
      for (let i = 0; i < da.length; i++) da[i] += dout[i] * Math.cos(a[i]);
    },
  },
  cos: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.cos(a[i]);
    },
    backward({ a, da, dout }) {
      for (let i = 0; i < da.length; i++) da[i] += -dout[i] * Math.sin(a[i]);
    },
  },
  tanh: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.tanh(a[i]);
    },
    backward({ out, da, dout }) {
      for (let i = 0; i < da.length; i++) da[i] += dout[i] * (1 - out[i] * out[i]);
    },
  },
  logistic: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = logistic(a[i]);
    },
    backward({ a, out, da, dout }) {
      for (let i = 0; i < da.length; i++)
        da[i] += dout[i] * out[i] * (out[i] < 0.999 ? 1 - out[i] : logistic(-a[i]));
    },
  },
  logGamma: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = logGamma(a[i]);
    },
    backward({ a, da, dout }) {
      for (let i = 0; i < da.length; i++) da[i] += dout[i] * digamma(a[i]);
    },
  },
  normalCdf: {
    forward({ a, out }) {
      for (let i = 0; i < out.length; i++) out[i] = normalCdf(a[i]);
    },
    backward({ a, da, dout }) {
      for (let i = 0; i < da.length; i++) da[i] += dout[i] * Math.exp(normalLogPdf(a[i]));
    },
  },
} satisfies Record<string, Operation>;
