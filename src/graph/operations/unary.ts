import { digamma } from "../../numeric/digamma";
import { logGamma } from "../../numeric/log-gamma";
import { logistic } from "../../numeric/log-scale";
import { normalCdf, normalLogPdf } from "../../numeric/normal";
import { defineOperation, perElement } from "./operation";

/**
 * Functions of each element. Each has loops of its own: one loop that took the function as an
 * argument could not inline it, and would box every number.
 */
export const UNARY = {
  exp: defineOperation({
    inputs: ["x"],
    cost: perElement(10),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.exp(x[i]);
    },
    backward({ out, dx, dout }) {
      for (let i = 0; i < dx.length; i++) dx[i] += dout[i] * out[i];
    },
  }),
  expm1: defineOperation({
    inputs: ["x"],
    cost: perElement(20),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.expm1(x[i]);
    },
    backward({ x, dx, dout }) {
      for (let i = 0; i < dx.length; i++) dx[i] += dout[i] * Math.exp(x[i]);
    },
  }),
  log: defineOperation({
    inputs: ["x"],
    cost: perElement(10),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.log(x[i]);
    },
    backward({ x, dx, dout }) {
      // A mixture weight of 0 has no effect, and must not give 0 / 0.
      for (let i = 0; i < dx.length; i++) if (dout[i] !== 0) dx[i] += dout[i] / x[i];
    },
  }),
  log1p: defineOperation({
    inputs: ["x"],
    cost: perElement(12),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.log1p(x[i]);
    },
    backward({ x, dx, dout }) {
      for (let i = 0; i < dx.length; i++) dx[i] += dout[i] / (1 + x[i]);
    },
  }),
  sqrt: defineOperation({
    inputs: ["x"],
    cost: perElement(4),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.sqrt(x[i]);
    },
    backward({ out, dx, dout }) {
      // An element that is 0 at all nearby points, such as a point's distance to itself, has no slope.
      for (let i = 0; i < dx.length; i++) if (out[i] !== 0) dx[i] += (0.5 * dout[i]) / out[i];
    },
  }),
  square: defineOperation({
    inputs: ["x"],
    cost: perElement(2),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = x[i] * x[i];
    },
    backward({ x, dx, dout }) {
      for (let i = 0; i < dx.length; i++) dx[i] += 2 * dout[i] * x[i];
    },
  }),
  abs: defineOperation({
    inputs: ["x"],
    cost: perElement(3),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.abs(x[i]);
    },
    backward({ x, dx, dout }) {
      for (let i = 0; i < dx.length; i++) dx[i] += dout[i] * Math.sign(x[i]);
    },
  }),
  sin: defineOperation({
    inputs: ["x"],
    cost: perElement(20),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.sin(x[i]);
    },
    backward({ x, dx, dout }) {
      for (let i = 0; i < dx.length; i++) dx[i] += dout[i] * Math.cos(x[i]);
    },
  }),
  cos: defineOperation({
    inputs: ["x"],
    cost: perElement(20),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.cos(x[i]);
    },
    backward({ x, dx, dout }) {
      for (let i = 0; i < dx.length; i++) dx[i] += -dout[i] * Math.sin(x[i]);
    },
  }),
  tanh: defineOperation({
    inputs: ["x"],
    cost: perElement(15),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = Math.tanh(x[i]);
    },
    backward({ out, dx, dout }) {
      for (let i = 0; i < dx.length; i++) dx[i] += dout[i] * (1 - out[i] * out[i]);
    },
  }),
  logistic: defineOperation({
    inputs: ["x"],
    cost: perElement(14),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = logistic(x[i]);
    },
    backward({ x, out, dx, dout }) {
      for (let i = 0; i < dx.length; i++)
        dx[i] += dout[i] * out[i] * (out[i] < 0.999 ? 1 - out[i] : logistic(-x[i]));
    },
  }),
  logGamma: defineOperation({
    inputs: ["x"],
    cost: perElement(60),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = logGamma(x[i]);
    },
    backward({ x, dx, dout }) {
      for (let i = 0; i < dx.length; i++) dx[i] += dout[i] * digamma(x[i]);
    },
  }),
  normalCdf: defineOperation({
    inputs: ["x"],
    cost: perElement(40),
    forward({ x, out }) {
      for (let i = 0; i < out.length; i++) out[i] = normalCdf(x[i]);
    },
    backward({ x, dx, dout }) {
      for (let i = 0; i < dx.length; i++) dx[i] += dout[i] * Math.exp(normalLogPdf(x[i]));
    },
  }),
};
