import { drawBeta } from "../distributions/beta";
import { drawBinomial, drawPoisson } from "../distributions/count-draws";
import { drawStudentT } from "../distributions/student-t";
import type { Limits } from "../input/check";
import { LOG_ROOT_TWO_PI } from "../numeric/constants";
import type { Rng } from "../random/rng";
import type { LOG_MASS } from "../graph/operations/log-mass";
import { Expression, operate } from "./expression";

/** One argument of a family. */
export interface Argument extends Limits {
  default?: number;
  /** Whether it must be data, of whole numbers. */
  count?: boolean;
  /** Another name to give it by, on another scale, and the way back from there. */
  link?: { name: string; inverse: "exp" | "logistic" };
}

/** A family as a shifted and stretched standard one, whose interval probabilities are known. */
export interface Standard {
  op: keyof typeof LOG_MASS;
  location?: Expression;
  scale?: Expression;
  shapes?: (Expression | number)[];
  /** Whether it is the logarithm of the variable that has this distribution. */
  ofLog?: boolean;
  /** Whether the family is the upper half of the standard one. */
  half?: boolean;
}

/** A family of distributions of one number. Its functions take its arguments in the order listed. */
export interface Family {
  arguments: Record<string, Argument>;
  discrete?: boolean;
  /** The least and greatest value: the whole line by default. */
  support?(...given: Expression[]): [Expression | number, Expression | number];
  /** Whether the ends of the support are left out, because the density there may be 0 or infinite. */
  open?: boolean;
  /** For x in the support. Scalars are combined first, so that they are worked out once. */
  logpdf(x: Expression, ...given: Expression[]): Expression;
  draw(rng: Rng, ...given: number[]): number;
  /** Present if the family can be truncated. */
  standard?(...given: Expression[]): Standard;
}

const LOG_PI = 1.1447298858494002;
const POSITIVE = { above: 0 };
const LOCATION = { default: 0 };
const PROBABILITY: Argument = { min: 0, max: 1, link: { name: "logit", inverse: "logistic" } };

const fromZero = (): [number, number] => [0, Infinity];
const oneMinus = (x: Expression): Expression => operate("sub", 1, x);
const xLogY = (x: Expression, y: Expression): Expression => operate("xLogY", x, y);
const logFactorial = (k: Expression): Expression => k.add(1).logGamma();

function normalLogpdf(
  x: Expression,
  mean: Expression | number,
  sd: Expression,
  logFactor = 0,
): Expression {
  return operate(
    "normalKernel",
    x,
    mean,
    sd,
    operate("sub", logFactor - LOG_ROOT_TWO_PI, sd.log()),
  );
}

function cauchyLogpdf(
  x: Expression,
  location: Expression,
  scale: Expression,
  logFactor = 0,
): Expression {
  const logPeak = operate("sub", logFactor - LOG_PI, scale.log());
  return logPeak.sub(x.sub(location).div(scale).square().log1p());
}

function gammaLogpdf(x: Expression, shape: Expression, rate: Expression): Expression {
  const logFactor = shape.mul(rate.log()).sub(shape.logGamma());
  return x.log().mul(shape.sub(1)).sub(x.mul(rate)).add(logFactor);
}

/** k log p + (n - k) log(1 - p); for p = logistic(u), that is k u - n log(1 + exp(u)). */
function logOutcome(k: Expression, trials: Expression | number, p: Expression): Expression {
  const { op, inputs } = p.trace.graph.nodes[p.node];
  if (op !== "logistic") return xLogY(k, p).add(xLogY(operate("sub", trials, k), oneMinus(p)));
  const logit = new Expression(p.trace, inputs[0]);
  return k.mul(logit).sub(logit.log1pExp().mul(trials));
}

const drawCauchy = (rng: Rng): number => Math.tan(Math.PI * (rng.uniform() - 0.5));

export const FAMILIES = {
  normal: {
    arguments: { mean: {}, sd: POSITIVE },
    logpdf: (x, mean, sd) => normalLogpdf(x, mean, sd),
    draw: (rng, mean, sd) => mean + sd * rng.normal(),
    standard: (location, scale) => ({ op: "normalLogMass", location, scale }),
  },
  halfNormal: {
    arguments: { sd: POSITIVE },
    support: fromZero,
    logpdf: (x, sd) => normalLogpdf(x, 0, sd, Math.LN2),
    draw: (rng, sd) => sd * Math.abs(rng.normal()),
    standard: (scale) => ({ op: "normalLogMass", scale, half: true }),
  },
  logNormal: {
    arguments: { meanLog: {}, sdLog: POSITIVE },
    support: fromZero,
    open: true,
    logpdf: (x, meanLog, sdLog) => normalLogpdf(x.log(), meanLog, sdLog).sub(x.log()),
    draw: (rng, meanLog, sdLog) => Math.exp(meanLog + sdLog * rng.normal()),
    standard: (location, scale) => ({ op: "normalLogMass", location, scale, ofLog: true }),
  },
  cauchy: {
    arguments: { location: LOCATION, scale: POSITIVE },
    logpdf: (x, location, scale) => cauchyLogpdf(x, location, scale),
    draw: (rng, location, scale) => location + scale * drawCauchy(rng),
    standard: (location, scale) => ({ op: "studentLogMass", location, scale, shapes: [1] }),
  },
  halfCauchy: {
    arguments: { location: LOCATION, scale: POSITIVE },
    support: (location) => [location, Infinity],
    logpdf: (x, location, scale) => cauchyLogpdf(x, location, scale, Math.LN2),
    draw: (rng, location, scale) => location + scale * Math.abs(drawCauchy(rng)),
    standard: (location, scale) => ({
      op: "studentLogMass",
      location,
      scale,
      shapes: [1],
      half: true,
    }),
  },
  studentT: {
    arguments: { df: POSITIVE, location: LOCATION, scale: { above: 0, default: 1 } },
    logpdf(x, df, location, scale) {
      const power = df.add(1).div(2);
      const logWidth = scale.log().add(df.log().add(LOG_PI).div(2));
      const logPeak = operate("logGammaRatio", df.div(2), 0.5).sub(logWidth);
      return logPeak.sub(x.sub(location).div(scale.mul(df.sqrt())).square().log1p().mul(power));
    },
    draw: (rng, df, location, scale) => location + scale * drawStudentT(rng, df),
    standard: (df, location, scale) => ({ op: "studentLogMass", location, scale, shapes: [df] }),
  },
  laplace: {
    arguments: { location: LOCATION, scale: POSITIVE },
    logpdf: (x, location, scale) =>
      operate("sub", -Math.LN2, scale.log()).sub(x.sub(location).abs().div(scale)),
    draw: (rng, location, scale) => location + scale * (rng.exponential() - rng.exponential()),
  },
  exponential: {
    arguments: { rate: POSITIVE },
    support: fromZero,
    logpdf: (x, rate) => rate.log().sub(x.mul(rate)),
    draw: (rng, rate) => rng.exponential() / rate,
    standard: (rate) => ({ op: "gammaLogMass", scale: operate("div", 1, rate), shapes: [1] }),
  },
  gamma: {
    arguments: { shape: POSITIVE, rate: POSITIVE },
    support: fromZero,
    open: true,
    logpdf: gammaLogpdf,
    draw: (rng, shape, rate) => rng.gamma(shape) / rate,
    standard: (shape, rate) => ({
      op: "gammaLogMass",
      scale: operate("div", 1, rate),
      shapes: [shape],
    }),
  },
  inverseGamma: {
    arguments: { shape: POSITIVE, scale: POSITIVE },
    support: fromZero,
    open: true,
    logpdf: (x, shape, scale) => gammaLogpdf(x.log().neg().exp(), shape, scale).sub(x.log().mul(2)),
    draw: (rng, shape, scale) => scale / rng.gamma(shape),
  },
  beta: {
    arguments: { alpha: POSITIVE, beta: POSITIVE },
    support: () => [0, 1],
    open: true,
    logpdf(x, alpha, beta) {
      const logFactor = alpha.add(beta).logGamma().sub(alpha.logGamma()).sub(beta.logGamma());
      return x
        .log()
        .mul(alpha.sub(1))
        .add(oneMinus(x).log().mul(beta.sub(1)))
        .add(logFactor);
    },
    draw: drawBeta,
    standard: (alpha, beta) => ({ op: "betaLogMass", shapes: [alpha, beta] }),
  },
  uniform: {
    arguments: { min: {}, max: {} },
    support: (min, max) => [min, max],
    logpdf: (_, min, max) => max.sub(min).log().neg(),
    draw: (rng, min, max) => min + (max - min) * rng.uniform(),
  },
  bernoulli: {
    arguments: { probability: PROBABILITY },
    discrete: true,
    support: () => [0, 1],
    logpdf: (k, probability) => logOutcome(k, 1, probability),
    draw: (rng, probability) => Number(rng.uniform() < probability),
  },
  binomial: {
    arguments: { trials: { min: 0, count: true }, probability: PROBABILITY },
    discrete: true,
    support: (trials) => [0, trials],
    logpdf(k, trials, probability) {
      const logWays = logFactorial(trials)
        .sub(logFactorial(k))
        .sub(logFactorial(trials.sub(k)));
      return logOutcome(k, trials, probability).add(logWays);
    },
    draw: drawBinomial,
  },
  poisson: {
    arguments: { rate: { min: 0, link: { name: "logRate", inverse: "exp" } } },
    discrete: true,
    support: fromZero,
    logpdf: (k, rate) => xLogY(k, rate).sub(rate).sub(logFactorial(k)),
    draw: drawPoisson,
  },
  negativeBinomial: {
    arguments: { mean: { above: 0, link: { name: "logMean", inverse: "exp" } }, shape: POSITIVE },
    discrete: true,
    support: fromZero,
    // With u = log(mean / shape), the chance of a success is logistic(u).
    logpdf(k, mean, shape) {
      const [logit, total] = [mean.log().sub(shape.log()), k.add(shape)];
      const logWays = operate("logGammaRatio", shape, k).sub(logFactorial(k));
      return k.mul(logit).sub(logit.log1pExp().mul(total)).add(logWays);
    },
    draw: (rng, mean, shape) => drawPoisson(rng, (rng.gamma(shape) * mean) / shape),
  },
} satisfies Record<string, Family>;

export type FamilyName = keyof typeof FAMILIES;
