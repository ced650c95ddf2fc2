import { correlationFactor, correlationMatrix } from "../../numeric/correlation";
import { times } from "./broadcast";
import { defineOperation } from "./operation";

/** The maps of numeric/correlation.ts. */
export const CORRELATION = {
  correlationFactor: defineOperation({
    inputs: ["free"],
    attributes: { side: "number" },
    cost: ({ free }) => 80 * free,
    forward: ({ free, side, out }) => correlationFactor(free, side, out),
    // y moves its own entry by rest / cosh(y)^2, and each later one of its row by -tanh(y) times itself.
    backward({ free, side, out, dfree, dout }) {
      for (let i = 1, at = 0; i < side; i++) {
        const row = i * side;
        let later = 0,
          rest = 1;
        for (let j = 0; j <= i; j++) later += times(dout[row + j], out[row + j]);
        for (let j = 0; j < i; j++, at++) {
          const share = 1 / Math.cosh(free[at]);
          later -= times(dout[row + j], out[row + j]);
          rest *= share;
          dfree[at] += times(dout[row + j], rest * share) - times(later, Math.tanh(free[at]));
        }
      }
    },
  }),
  /** Its input must be a `correlationFactor`. */
  correlationMatrix: defineOperation({
    inputs: ["factor"],
    attributes: { side: "number" },
    cost: ({ side }) => side ** 3 / 2 + 4 * side ** 2,
    forward: ({ factor, side, out }) => correlationMatrix(factor, side, out),
    backward({ factor, side, dfactor, dout }) {
      for (let i = 1; i < side; i++) {
        for (let j = 0; j < i; j++) {
          const weight = dout[i * side + j] + dout[j * side + i];
          if (weight === 0) continue;
          for (let k = 0; k <= j; k++) {
            dfactor[i * side + k] += weight * factor[j * side + k];
            dfactor[j * side + k] += weight * factor[i * side + k];
          }
        }
      }
    },
  }),
};
