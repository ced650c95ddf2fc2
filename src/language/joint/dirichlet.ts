import { POSITIVE } from "../../distributions/parameters";
import { InputError } from "../../input/errors";
import type { OptionTable } from "../../input/options";
import { SIMPLEX_TOLERANCE } from "../../supports/simplex";
import {
  anOperand,
  fixedShape,
  type Labelled,
  readOptionsOf,
  stretchAll,
  variableOptions,
} from "../arguments";
import type { DirichletOptions } from "../builder-types";
import { addParameter } from "../parameters";
import { isWithin } from "../scalar-draws";
import { checkRank } from "../shaping";
import type { Trace } from "../trace";
import type { JointFamily } from "./joint-family";

function checkShares(trace: Trace, [label, shares]: Labelled): void {
  checkRank(trace, label, shares.node, [1, 2]);
  const sums = shares.rowSums().values;
  const row = sums?.findIndex((sum) => Math.abs(sum - 1) > SIMPLEX_TOLERANCE) ?? -1;
  if (row < 0) return;
  throw new InputError(
    `${label}${shares.rank === 2 ? `[${row}]` : ""} must sum to 1, but sums to ${sums![row]}`,
  );
}

/** Positive shares that sum to 1. */
export const DIRICHLET: JointFamily = {
  declare(trace, name, options) {
    const check = anOperand(trace, POSITIVE);
    const settings = readOptionsOf(name, options, {
      concentration: { check, required: true },
      size: variableOptions(trace).size,
      observed: { check },
    } satisfies OptionTable<DirichletOptions>);
    const { observed } = settings;
    const { shape, stretched } = stretchAll(
      trace,
      [settings.concentration],
      fixedShape(name, settings),
    );
    if (observed) checkShares(trace, observed);
    const concentration = stretched[0].fill(shape);
    const law = { family: "dirichlet", inputs: [concentration.node] };
    const x =
      observed?.[1] ??
      addParameter(trace, name, "simplex", { shape, lower: concentration.of(0) }, law);
    const terms = x.log().mul(concentration.sub(1)).sub(concentration.logGamma());
    const logpdf = terms.rowSums().add(concentration.rowSums().logGamma());
    if (observed) return trace.observe(name, x, logpdf, law);
    trace.addTerm(name, "prior", logpdf);
    return x;
  },
  // Gamma draws, scaled to sum to 1; on the log scale, as small concentrations make them underflow.
  draw({ shape }, [concentration], out, rng) {
    const width = shape.at(-1)!;
    for (let start = 0; start < out.length; start += width) {
      const logs = concentration
        .slice(start, start + width)
        .map((each) => (isWithin(each, POSITIVE) ? rng.logGamma(each) : NaN));
      const largest = logs.reduce((a, b) => Math.max(a, b));
      const sum = logs.reduce((total, log) => total + Math.exp(log - largest), 0);
      logs.forEach((log, i) => (out[start + i] = Math.exp(log - largest) / sum));
    }
  },
};
