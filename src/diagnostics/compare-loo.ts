import { checkCallback } from "../input/arity";
import { readNumbers } from "../input/arrays";
import { checkObject, isList } from "../input/check";
import { InputError, show } from "../input/errors";
import { type Loo, sumWithError } from "./loo";

/** One model's row in {@link compareLoo}. */
export interface LooComparison {
  name: string;
  elpd: number;
  se: number;
  pLoo: number;
  /** This model's `elpd` less the best model's: 0 or negative. */
  elpdDiff: number;
  /** The standard error of `elpdDiff`, from the differences observation by observation. */
  seDiff: number;
  /** How many observations have too high a Pareto k. */
  unreliable: number;
}

/**
 * Ranks models by how well they predict the same observations, in the same order; best first. A
 * difference within about two of its standard errors does not tell two models apart.
 *
 * @example
 * console.table(compareLoo({ normal: loo(normalLogLik), robust: loo(robustLogLik) }));
 */
export function compareLoo(models: Readonly<Record<string, Loo>>): LooComparison[] {
  checkCallback("compareLoo", arguments);
  checkObject("models", models, "an object of results of loo");
  const entries = Object.entries(models).map(([name, result]) => {
    if (typeof result?.elpd !== "number" || !result.pointwise || !isList(result.unreliable)) {
      throw new InputError(`models.${name} must be a result of loo, but is ${show(result)}`);
    }
    const terms = readNumbers(`models.${name}.pointwise.elpd`, result.pointwise.elpd);
    return { name, result, terms };
  });
  entries.sort((a, b) => b.result.elpd - a.result.elpd);
  const [best] = entries;
  const hashed = entries.find(({ result }) => result.dataHash !== undefined);
  return entries.map(({ name, result, terms }, place) => {
    const { elpd, se, pLoo, unreliable } = result;
    if (terms.length !== best.terms.length) {
      throw new InputError(
        `models.${name} has ${terms.length} observations, but models.${best.name} has ` +
          `${best.terms.length}: models must be compared on the same data`,
      );
    }
    if (hashed && (result.dataHash ?? hashed.result.dataHash) !== hashed.result.dataHash) {
      throw new InputError(
        `models.${name} and models.${hashed.name} were scored on different observations, or in ` +
          "another order: models must be compared on the same data. For a model of log y, use a " +
          "logNormal of y, or give loo new rows with the logarithm of the Jacobian added",
      );
    }
    const difference = sumWithError(terms.map((term, i) => term - best.terms[i]));
    const [elpdDiff, seDiff] = place === 0 ? [0, 0] : [difference.total, difference.se];
    return { name, elpd, se, pLoo, elpdDiff, seDiff, unreliable: unreliable.length };
  });
}
