import { testStm } from "../../../src/models/stm/test-stm";
import { createRng } from "../../../src/random/rng";
import { lattice } from "../../../src/spatial/lattice";
import { invert, product, times, transpose } from "../../spatial/dense";

export const list = (length, make) => Array.from({ length }, (_, i) => make(i));
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const squares = (values) => sum(values.map((value) => value * value));

/** Least squares by the normal equations, on the rows where y is not NaN. */
export function regress(rows, y) {
  const x = rows.map((row, i) => (Number.isNaN(y[i]) ? row.map(() => 0) : row));
  const known = y.map((value) => value || 0);
  const solver = product(invert(product(transpose(x), x)).inverse, transpose(x));
  const beta = times(solver, known);
  const leverage = x.map((row, i) => sum(row.map((value, k) => value * solver[k][i])));
  return { beta, solver, leverage, residuals: times(x, beta).map((fit, i) => known[i] - fit) };
}

/** `y[location][subject]`, normal about 10, plus `effect(location, subject)`. */
export function noise(size, subjects, effect = () => 0, seed = 1) {
  const rng = createRng(seed, "noise");
  return list(size, (d) => list(subjects, (i) => 10 + rng.normal() + effect(d, i)));
}

/** The data of `y[location][subject]` on a line. */
export function onLine(y, covariates, more = {}) {
  return { images: transpose(y), covariates, space: lattice({ shape: [y.length] }), ...more };
}

/** Seeded and silent tests. */
export function quickTest(data, options = {}) {
  return testStm(data, { seed: 1, permutations: 99, workers: 0, onWarning() {}, ...options });
}

/** With neither a transform nor smoothing. */
export const PLAIN = { lambda: 1, scales: [0] };
