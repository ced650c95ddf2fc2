import { gamma } from "../../../src/distributions/gamma";
import { logNormal } from "../../../src/distributions/log-normal";
import { stmTarget } from "../../../src/models/stm/stm-target";
import { createRng } from "../../../src/random/rng";
import { smallStudy, withValues } from "./studies";

const study = withValues(smallStudy({ shape: [2], subjects: 12 }), (y, d, i) =>
  d === 1 && i < 3 ? NaN : y,
);
const priors = {
  tau: gamma({ shape: 2, rate: 3 }),
  nu: gamma({ shape: 1.5, rate: 0.5 }),
  phi: logNormal({ meanLog: 1, sdLog: 1 }),
};
const sum = (values) => values.reduce((total, value) => total + value, 0);

function pointsNear({ init }, count) {
  const rng = createRng(3);
  return Array.from({ length: count }, () => init.map((x) => x + 0.05 * rng.normal()));
}

/** The model as its documentation states it, on two locations, in the target's coordinates. */
function logPosterior({ beta, lambda, tau, nu, phi }, boxCox) {
  const { age, dose } = study.covariates;
  const weight = Math.exp(-1);
  const logRange = Math.log(1e9);
  const atLocations = [0, 1].map((d) => {
    const rows = age.map((_, i) => i).filter((i) => !Number.isNaN(study.images[i][d]));
    const g = Math.exp(sum(rows.map((i) => Math.log(study.images[i][d]))) / rows.length);
    const terms = rows.map((i) => {
      const y = study.images[i][d];
      const [z, jacobian] =
        boxCox === "raw"
          ? [(y ** lambda[d] - 1) / lambda[d], y ** (lambda[d] - 1)]
          : [g + (g * ((y / g) ** lambda[d] - 1)) / lambda[d], 1];
      const residual = z - beta.intercept[d] - age[i] * beta.age[d] - dose[i] * beta.dose[d];
      return Math.log(jacobian * Math.sqrt(tau[d])) - (tau[d] * residual ** 2) / 2;
    });
    return sum(terms) + priors.tau.logpdf(tau[d]) + Math.log(tau[d] * (9 - lambda[d] ** 2));
  });
  const ofFields = Object.entries(beta).map(([name, [a, b]]) => {
    const form = a * a + b * b + phi[name] * weight * (a - b) ** 2;
    const field =
      Math.log(nu[name] * Math.sqrt(1 + 2 * weight * phi[name])) - (nu[name] * form) / 2;
    const jacobian = nu[name] * phi[name] * (logRange ** 2 - Math.log(phi[name]) ** 2);
    return field + priors.nu.logpdf(nu[name]) + priors.phi.logpdf(phi[name]) + Math.log(jacobian);
  });
  return sum(atLocations) + sum(ofFields);
}

test.each(["raw", "normalized"])(
  "the %s density is the model's, up to a constant",
  async (boxCox) => {
    const target = await stmTarget(study, { preset: "paper", boxCox, phi: "sample", priors });
    const gaps = pointsNear(target, 6).map(
      (x) => target.logDensity(x) - logPosterior(target.parametersAt(x), boxCox),
    );
    for (const gap of gaps) expect(gap).toBeCloseTo(gaps[0], 7);
  },
);

test.each([
  [{}],
  [{ phi: { age: "sample" } }],
  [{ preset: "paper", phi: "sample", priors }],
  [{ preset: "paper", lambda: 0.5 }],
  [{ lambdaRange: [-1e-4, 1e-4] }],
])("the gradient matches finite differences with %j", async (options) => {
  const target = await stmTarget(study, options);
  const gradient = new Float64Array(target.dimension);
  expect(target.names).toHaveLength(target.dimension);
  for (const x of pointsNear(target, 2)) {
    expect(target.logDensityGradient(x, gradient)).toBe(target.logDensity(x));
    gradient.forEach((slope, i) => {
      const at = (step) => target.logDensity(x.map((value, j) => (j === i ? value + step : value)));
      const difference = (at(1e-5) - at(-1e-5)) / 2e-5;
      expect(Math.abs(difference - slope)).toBeLessThan(1e-6 * (1 + Math.abs(slope)));
    });
  }
});

test("run options and points of the wrong length are refused", async () => {
  await expect(stmTarget(study, { draws: 5 })).rejects.toThrow('unknown key "draws"');
  const target = await stmTarget(study);
  expect(() => target.parametersAt([1])).toThrow(`x has 1 values, not ${target.dimension}`);
});
