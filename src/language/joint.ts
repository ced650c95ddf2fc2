import { checkChoice, checkKeys, isList } from "../input/check";
import { InputError, show } from "../input/errors";
import { LOG_ROOT_TWO_PI } from "../numeric/constants";
import type { Shape } from "../graph/node";
import {
  checkArgument,
  commonShape,
  type Operands,
  type Options,
  readArguments,
  readObserved,
  stretchAll,
} from "./arguments";
import { Distributed } from "./densities";
import { Expression, express, operate, valuesOf } from "./expression";
import { FAMILIES, type FamilyName } from "./families";
import { checkRank, checkSquare } from "./shaping";
import type { Trace } from "./trace";
import { addParameter, addSimplex } from "./transforms";
import { SIMPLEX_TOLERANCE } from "./unconstrain";
import { addTerm, fill, fixedShape, observe } from "./variables";

/** The sum of a vector, or of each row of a matrix. */
function rowSums(x: Expression): Expression {
  return x.rank === 1 ? x.sum() : x.matmul(new Float64Array(x.shape[1]).fill(1));
}

/** The mean and the Cholesky factor of a normal vector, and the shape of one or more such vectors. */
function readNormalVector(
  trace: Trace,
  name: string,
  options: Options,
  fixed?: [string, Shape],
): { mean: Expression; factor: Expression; shape: Shape } {
  if ((options.covariance === undefined) === (options.cholesky === undefined)) {
    throw new InputError(`${name} needs either covariance or cholesky, and not both`);
  }
  const key = options.cholesky === undefined ? "covariance" : "cholesky";
  const label = `${name}'s ${key}`;
  const matrix = express(trace, label, options[key]);
  const side = checkSquare(trace, label, matrix.node);
  const factor = key === "cholesky" ? matrix : matrix.cholesky();
  const isFactor = (value: number, i: number): boolean =>
    i % (side + 1) === 0 ? value > 0 : i % side < i / side || value === 0;
  if (valuesOf(factor)?.every(isFactor) === false) {
    const wanted =
      key === "cholesky"
        ? "lower triangular, with a positive diagonal"
        : "symmetric and positive definite";
    throw new InputError(`${label} must be ${wanted}`);
  }
  const operands: Operands = [
    [`${name}'s mean`, express(trace, `${name}'s mean`, options.mean)],
    [`a row of ${label}`, matrix.at(0)],
  ];
  const shape = commonShape(operands, fixed);
  return { mean: stretchAll(operands.slice(0, 1), shape)[0], factor, shape };
}

/** One log density for a vector, and one for each row of a matrix. */
function normalVectorLogpdf(x: Expression, mean: Expression, factor: Expression): Expression {
  const { trace, shape } = x;
  const side = factor.length;
  const inputs = [factor.node, x.sub(mean).node];
  const z = new Expression(
    trace,
    trace.graph.apply("solveLower", inputs, shape, Int32Array.of(side)),
  );
  const logVolume = factor
    .diagonal()
    .log()
    .sum()
    .add(side * LOG_ROOT_TWO_PI);
  return rowSums(operate("normalKernel", z, 0, 1, 0)).sub(logVolume);
}

const NORMAL_VECTOR_KEYS = ["mean", "covariance", "cholesky"];

export function declareNormalVector(trace: Trace, name: string, options: Options): Expression {
  trace.claim(name);
  checkKeys(`the options object of ${name}`, options, [...NORMAL_VECTOR_KEYS, "size", "observed"]);
  const observed = readObserved(trace, name, options);
  const { mean, factor, shape } = readNormalVector(
    trace,
    name,
    options,
    fixedShape(name, options, observed),
  );
  const law = { family: "multivariateNormal", inputs: [mean.node, factor.node] };
  if (observed) return observe(name, observed, normalVectorLogpdf(observed, mean, factor), law);
  const [lower, upper] = [-Infinity, Infinity].map((end) => express(trace, name, end, true));
  const x = addParameter(trace, name, { kind: "bounds", shape, lower, upper }, law);
  addTerm(name, "prior", normalVectorLogpdf(x, mean, factor));
  return x;
}

export function normalVectorLogpdfOf(trace: Trace, value: unknown, options: Options): Expression {
  const name = "logpdf.multivariateNormal";
  checkKeys(`the options object of ${name}`, options, NORMAL_VECTOR_KEYS);
  const x = express(trace, `${name}'s value`, value);
  const { mean, factor } = readNormalVector(trace, name, options, [`${name}'s value`, x.shape]);
  return normalVectorLogpdf(x, mean, factor);
}

export function declareDirichlet(trace: Trace, name: string, options: Options): Expression {
  trace.claim(name);
  const operands = readArguments(trace, name, { concentration: { above: 0 } }, options, [
    "size",
    "observed",
  ]);
  const observed = readObserved(trace, name, options);
  const shape = commonShape(operands, fixedShape(name, options, observed));
  if (observed) checkShares(`${name}'s observed`, observed);
  const concentration = fill(operands[0][1], shape);
  const law = { family: "dirichlet", inputs: [concentration.node] };
  const x = observed ?? addSimplex(trace, name, shape, law);
  const terms = x.log().mul(concentration.sub(1)).sub(concentration.logGamma());
  const logpdf = rowSums(terms).add(rowSums(concentration).logGamma());
  if (observed) return observe(name, observed, logpdf, law);
  addTerm(name, "prior", logpdf);
  return x;
}

function checkShares(label: string, shares: Expression): void {
  checkRank(shares.trace, label, shares.node, [1, 2]);
  const sums = valuesOf(rowSums(checkArgument(label, shares, { above: 0 })));
  const row = sums?.findIndex((sum) => Math.abs(sum - 1) > SIMPLEX_TOLERANCE) ?? -1;
  if (row < 0) return;
  throw new InputError(
    `${label}${shares.rank === 2 ? `[${row}]` : ""} must sum to 1, but sums to ${sums![row]}`,
  );
}

/** Declares data whose every element comes from one of several distributions. */
export function declareMixture(trace: Trace, name: string, options: Options): Expression {
  trace.claim(name);
  checkKeys(`the options object of ${name}`, options, ["weights", "components", "observed"]);
  const observed = readObserved(trace, name, { observed: options.observed })!;
  const { components } = options;
  if (!isList(components) || components.length === 0) {
    throw new InputError(
      `${name}'s components must be an array of { family, ... }, but is ${show(components)}`,
    );
  }
  const given = options.weights;
  const listed = isList(given)
    ? Array.from(given)
    : [...express(trace, `${name}'s weights`, given)];
  if (listed.length !== components.length) {
    throw new InputError(
      `${name} has ${listed.length} weights, but ${components.length} components`,
    );
  }
  const parts = Array.from(components as ArrayLike<Options>, (component, k) => {
    const [label, weightLabel] = [`${name}'s components[${k}]`, `${name}'s weights[${k}]`];
    const names = Object.keys(FAMILIES) as FamilyName[];
    const family = checkChoice(`${label}.family`, component?.family, names);
    const operands: Operands = [
      [weightLabel, checkArgument(weightLabel, express(trace, weightLabel, listed[k]), { min: 0 })],
      ...readArguments(trace, label, FAMILIES[family].arguments, component, ["family"]),
    ];
    const [weight, ...rest] = stretchAll(
      operands,
      commonShape(operands, [`${name}'s observed`, observed.shape]),
    );
    return { family, weight, distributed: new Distributed(trace, label, family, rest) };
  });
  if (new Set(parts.map(({ distributed }) => distributed.family.discrete)).size > 1) {
    throw new InputError(`${name}'s components must be all discrete or all continuous`);
  }
  const logTotal = parts
    .map(({ weight }) => weight)
    .reduce((sum, weight) => sum.add(weight))
    .log();
  const logpdf = parts
    .map(({ weight, distributed }): Expression => distributed.logpdf(observed).add(weight.log()))
    .reduce((sum, term) => sum.logAddExp(term));
  return observe(name, observed, logpdf.sub(logTotal), {
    family: "mixture",
    components: parts.map(({ family }) => family),
    inputs: parts.flatMap(({ weight, distributed }) =>
      [weight, ...distributed.given].map(({ node }) => node),
    ),
  });
}
