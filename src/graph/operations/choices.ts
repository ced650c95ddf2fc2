import { maskOf } from "./broadcast";
import { defineOperation, perElement } from "./operation";

function isOutside(x: Float64Array, low: Float64Array, high: Float64Array, i: number): boolean {
  const value = x[i & maskOf(x)];
  return value < low[i & maskOf(low)] || value > high[i & maskOf(high)];
}

/** Comparisons, element by element. Any input may be a scalar. */
export const CHOICES = {
  /** The logarithm of the indicator of left <= right. */
  logAtMost: defineOperation({
    inputs: ["left", "right"],
    cost: perElement(2),
    forward({ left, right, out }) {
      const ml = maskOf(left),
        mr = maskOf(right);
      for (let i = 0; i < out.length; i++) out[i] = left[i & ml] <= right[i & mr] ? 0 : -Infinity;
    },
    backward() {},
  }),
  /** `ifTrue` where left <= right, and `ifFalse` elsewhere. */
  ifAtMost: defineOperation({
    inputs: ["left", "right", "ifTrue", "ifFalse"],
    cost: perElement(5),
    forward({ left, right, ifTrue, ifFalse, out }) {
      const ml = maskOf(left),
        mr = maskOf(right);
      for (let i = 0; i < out.length; i++) {
        const chosen = left[i & ml] <= right[i & mr] ? ifTrue : ifFalse;
        out[i] = chosen[i & maskOf(chosen)];
      }
    },
    backward({ left, right, difTrue, difFalse, dout }) {
      const ml = maskOf(left),
        mr = maskOf(right);
      for (let i = 0; i < dout.length; i++) {
        const chosen = left[i & ml] <= right[i & mr] ? difTrue : difFalse;
        if (chosen.length > 0) chosen[i & maskOf(chosen)] += dout[i];
      }
    },
  }),
  /** `ifTrue` where x is below `low` or above `high`, and `ifFalse` elsewhere, or if it is NaN. */
  ifOutside: defineOperation({
    inputs: ["x", "low", "high", "ifTrue", "ifFalse"],
    cost: perElement(6),
    forward({ x, low, high, ifTrue, ifFalse, out }) {
      for (let i = 0; i < out.length; i++) {
        const chosen = isOutside(x, low, high, i) ? ifTrue : ifFalse;
        out[i] = chosen[i & maskOf(chosen)];
      }
    },
    backward({ x, low, high, difTrue, difFalse, dout }) {
      for (let i = 0; i < dout.length; i++) {
        const chosen = isOutside(x, low, high, i) ? difTrue : difFalse;
        if (chosen.length > 0) chosen[i & maskOf(chosen)] += dout[i];
      }
    },
  }),
};
