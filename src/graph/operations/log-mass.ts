import { beta } from "../../distributions/beta";
import type { Distribution } from "../../distributions/distribution";
import { gamma } from "../../distributions/gamma";
import { normal } from "../../distributions/normal";
import { studentT } from "../../distributions/student-t";
import { logMassBetween } from "../../distributions/truncated";
import { elementAt, maskOf, type Operation } from "./step";

/**
 * log P(a < c + d Z <= b), where Z has a standard distribution. Any further inputs are constants
 * that set its shape.
 */
function logMassOf(standard: (...shapes: number[]) => Distribution): Operation {
  return {
    prepare(step) {
      const shapes = step.inputs.slice(4).map((input) => input.value);
      const length = Math.max(1, ...shapes.map((shape) => shape.length));
      step.prepared = Array.from({ length }, (_, i) =>
        standard(...shapes.map((shape) => elementAt(shape, i))),
      );
    },
    forward({ a, b, c, d, out, prepared }) {
      const laws = prepared as Distribution[];
      for (let i = 0; i < out.length; i++) {
        const location = elementAt(c, i),
          scale = elementAt(d, i);
        const from = (elementAt(a, i) - location) / scale;
        const to = (elementAt(b, i) - location) / scale;
        out[i] = scale > 0 && from <= to ? logMassBetween(laws[i % laws.length], from, to) : NaN;
      }
    },
    backward({ a, b, c, d, out, da, db, dc, dd, dout, prepared }) {
      const laws = prepared as Distribution[];
      for (let i = 0; i < out.length; i++) {
        const law = laws[i % laws.length];
        const location = elementAt(c, i),
          scale = elementAt(d, i);
        for (let sign = -1; sign <= 1; sign += 2) {
          const end = sign < 0 ? a : b,
            dend = sign < 0 ? da : db;
          const z = (elementAt(end, i) - location) / scale;
          if (z <= law.support[0] || z >= law.support[1]) continue;
          const slope = (sign * dout[i] * Math.exp(law.logpdf(z) - out[i])) / scale;
          if (dend.length > 0) dend[i & maskOf(dend)] += slope;
          if (dc.length > 0) dc[i & maskOf(dc)] -= slope;
          if (dd.length > 0) dd[i & maskOf(dd)] -= slope * z;
        }
      }
    },
  };
}

/** The log probabilities of intervals, which truncation and censoring need. */
export const LOG_MASS = {
  normalLogMass: /* @__PURE__ */ logMassOf(() => normal({ mean: 0, sd: 1 })),
  studentLogMass: /* @__PURE__ */ logMassOf((df) => studentT({ df })),
  gammaLogMass: /* @__PURE__ */ logMassOf((shape) => gamma({ shape, rate: 1 })),
  betaLogMass: /* @__PURE__ */ logMassOf((a, b) => beta({ alpha: a, beta: b })),
};
