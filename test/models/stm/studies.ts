import { fitStm } from "../../../src/models/stm/fit";
import { createRng } from "../../../src/random/rng";
import { lattice } from "../../../src/spatial/lattice";

/** Skewed images on a small lattice. Age has an effect and dose has none. */
export function smallStudy({ shape = [3, 2], subjects = 30, seed = 1 } = {}) {
  const rng = createRng(seed, "study");
  const space = lattice({ shape });
  const age = Array.from({ length: subjects }, () => 40 + 10 * rng.normal());
  const dose = age.map((years) => years / 20 + rng.normal());
  const images = age.map((years) =>
    Array.from(space.cells, (d) => Math.exp(d / space.size + 0.02 * years + 0.3 * rng.normal())),
  );
  return { images, covariates: { age, dose }, space };
}

/** A short, seeded and silent fit. */
export function quickFit(data, options = {}) {
  const short = { seed: 1, chains: 2, warmup: 30, draws: 40, permutations: 19 };
  return fitStm(data, { ...short, onWarning() {}, ...options });
}

/** A copy of a study with some of its values replaced. */
export function withValues(data, replace) {
  const images = data.images.map((image, i) => image.map((y, d) => replace(y, d, i)));
  return { ...data, images };
}

/** Every posterior map of a fit, by name. */
export function posteriorsOf({ maps }) {
  return { lambda: maps.lambda, tau: maps.tau, ...maps.beta };
}

export function codesOf(fit) {
  return fit.warnings.map(({ code }) => code);
}
