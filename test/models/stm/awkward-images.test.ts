import fc from "fast-check";
import { lattice } from "../../../src/spatial/lattice";
import { codesOf, posteriorsOf, quickFit, smallStudy, withValues } from "./studies";

const study = smallStudy();
const column = ({ images }, d) => images.map((image) => image[d]);

/** Rounding may send two chains apart, so fits are compared within their Monte Carlo error. */
function expectAlike(maps, expected, { factor = () => 1, locations = [...maps.mean.keys()] } = {}) {
  for (const d of locations) {
    const error = Math.hypot(maps.mcse[d] / factor(d), expected.mcse[d]);
    expect(Math.abs(maps.mean[d] / factor(d) - expected.mean[d])).toBeLessThan(5 * error);
    expect(Math.abs(maps.sd[d] / factor(d) / expected.sd[d] - 1)).toBeLessThan(0.25);
  }
}

function expectFinite(fit) {
  for (const maps of Object.values(posteriorsOf(fit))) {
    for (const key of ["mean", "sd", "mcse", "rhat"]) {
      expect(maps[key].filter(Number.isFinite)).toHaveLength(fit.space.size);
    }
  }
}

const long = { draws: 400, permutations: 0, trace: [] };

test("y near 1e6 gives the lambda of y / 1e6, down to -3.5", async () => {
  const skewed = withValues(study, (y) => (1 + y) ** -0.4);
  const options = { ...long, lambdaRange: [-3.5, 3.5] };
  const large = withValues(skewed, (y) => 1e6 * y);
  const fit = await quickFit(large, options);
  expectAlike(fit.maps.lambda, (await quickFit(skewed, options)).maps.lambda);
  expectFinite(await quickFit(large, { ...options, preset: "paper" }));
});

test("a location's units change its own results and no others", async () => {
  const expected = await quickFit(study, long);
  const arbitrary = fc.tuple(fc.nat(5), fc.constantFrom(1000, 1e-45, 1e60));
  const property = fc.asyncProperty(arbitrary, async ([location, scale]) => {
    const factor = (d) => (d === location ? scale : 1);
    const { maps } = await quickFit(
      withValues(study, (y, d) => y * factor(d)),
      long,
    );
    expectAlike(maps.lambda, expected.maps.lambda);
    expectAlike(maps.tau, expected.maps.tau, { factor: (d) => factor(d) ** -2 });
    for (const name in maps.beta)
      expectAlike(maps.beta[name], expected.maps.beta[name], { factor });
  });
  await fc.assert(property, { seed: 1, numRuns: 6 });
});

test("a covariate's units and origin change only its coefficient and the intercept", async () => {
  const { age, dose } = study.covariates;
  const months = { ...study, covariates: { age: age.map((years) => 12 * years + 1e6), dose } };
  const [{ maps }, expected] = [await quickFit(months, long), await quickFit(study, long)];
  expectAlike(maps.beta.age, expected.maps.beta.age, { factor: () => 1 / 12 });
  expectAlike(maps.beta.dose, expected.maps.beta.dose);
});

test("zeros, 1e-45 and negative values are lifted, and counted in one warning", async () => {
  const data = withValues(study, (y, d, i) => [[0, 1e-45, 0.4][i % 3], y - 100][d] ?? y);
  const fit = await quickFit(data);
  expectFinite(fit);
  for (const d of [0, 1]) {
    const y = column(data, d);
    const mean = y.reduce((sum, value) => sum + value) / 30;
    const sd = Math.sqrt(y.reduce((sum, value) => sum + (value - mean) ** 2, 0) / 29);
    expect(Math.min(...y) + fit.shift[d]).toBeCloseTo(0.01 * sd, 10);
  }
  expect([...fit.shift.slice(2)]).toEqual([0, 0, 0, 0]);
  const warnings = fit.warnings.filter(({ code }) => code === "locations-shifted");
  expect(warnings.map(({ message }) => message.slice(0, 14))).toEqual(["Shifted 2 of 6"]);
});

test("the intercept is reported without the shift", async () => {
  const lifted = await quickFit(withValues(study, (y) => y + 5));
  const { maps, draws } = await quickFit(study, { shift: 5 });
  maps.beta.intercept.mean.forEach((mean, d) => {
    expect(mean + 5).toBeCloseTo(lifted.maps.beta.intercept.mean[d], 6);
    expect(draws.beta.intercept[d][0][0] + 5).toBeCloseTo(lifted.draws.beta.intercept[d][0][0], 6);
  });
});

test("the published model refuses a value that is not positive, unless it is shifted", async () => {
  const data = withValues(study, (y, d, i) => (d === 4 && i === 7 ? 0 : y));
  await expect(quickFit(data, { preset: "paper" })).rejects.toThrow("images[7] is 0 at location 4");
  expectFinite(await quickFit(data, { preset: "paper", shift: 1 }));
});

test.each([
  ["default", 0],
  ["paper", -1],
])("lambda 1 is least squares on values of any sign, with preset %s", async (preset, offset) => {
  const group = study.images.map((_, i) => i % 2 === 1);
  const data = withValues(
    { ...study, covariates: { group } },
    (y, _, i) => y - 900 + 500 * (i % 2),
  );
  const fit = await quickFit(data, { ...long, preset, lambda: 1, phi: 0 });
  const { intercept, group: slope } = fit.maps.beta;
  for (let d = 0; d < 6; d++) {
    const [even, odd] = [0, 1].map((parity) =>
      column(data, d).reduce((sum, y, i) => sum + (i % 2 === parity ? y / 15 : 0), 0),
    );
    expect(Math.abs(intercept.mean[d] - even - offset)).toBeLessThan(5 * intercept.mcse[d]);
    expect(Math.abs(slope.mean[d] - (odd - even))).toBeLessThan(5 * slope.mcse[d]);
  }
  expect([...fit.maps.lambda.mean, ...fit.maps.lambda.sd, ...fit.shift].join("")).toBe(
    "111111000000000000",
  );
});

test("a missing value leaves its subject out at that location only", async () => {
  const data = withValues(study, (y, d, i) => (d === 2 && i < 20 ? (i % 2 ? null : NaN) : y));
  const [fit, complete] = [await quickFit(data, long), await quickFit(study, long)];
  expectFinite(fit);
  expectAlike(fit.maps.tau, complete.maps.tau, { locations: [0, 1, 3, 4, 5] });
  const spread = ({ maps: { tau } }) => tau.sd[2] / tau.mean[2];
  expect(spread(fit) / spread(complete)).toBeGreaterThan(1.4);
  expect(fit.subjects).toHaveLength(30);
});

test("locations that cannot be fitted are NaN in every map, as if outside the mask", async () => {
  const group = study.images.map((_, i) => i < 15);
  const data = withValues({ ...study, covariates: { group } }, (y, d, i) => {
    const [constant, fewValues, oneGroup] = [0, i % 10 ? NaN : y, i < 15 ? y : NaN];
    return [y, constant, fewValues, y, oneGroup, Number(group[i])][d];
  });
  const fit = await quickFit(data);
  const masked = await quickFit({
    ...data,
    space: lattice({ shape: [3, 2], mask: [1, 0, 0, 1, 0, 0] }),
  });
  const mapsOf = (tree) =>
    ArrayBuffer.isView(tree) ? [tree] : Object.values(tree).flatMap(mapsOf);
  const expected = mapsOf([masked.maps, masked.shift]).map(([a, b]) => [a, NaN, NaN, b, NaN, NaN]);
  expect(mapsOf([fit.maps, fit.shift]).map((map) => [...map])).toEqual(expected);
  expect(fit.draws.lambda[1][0].every(Number.isNaN)).toBe(true);
  expect(fit.convergence.maps[0].gewekePassRate).toBe(masked.convergence.maps[0].gewekePassRate);
  expect(codesOf(fit).filter((code) => code === "locations-left-out")).toHaveLength(1);
  expect(fit.warnings[0].message).toMatch(/Left out 4 of 6 .*\(1, 5\).*\(2, 4\)/);
  await expect(quickFit(withValues(study, () => 2))).rejects.toThrow("no location can be fitted");
});

test.each([[[1, 0, 0, 0, 1, 0, 0, 0]], [[1, 1, 0, 0, 0, 1, 1, 1]], [[0, 0, 0, 1, 0, 0, 0, 0]]])(
  "the mask %j gives an ordinary fit",
  async (mask) => {
    const data = { ...smallStudy({ shape: [8] }), space: lattice({ shape: [8], mask }) };
    const fit = await quickFit(data, { ...long, phi: "sample" });
    expectFinite(fit);
    expect(Math.max(...fit.maps.beta.age.rhat, ...fit.maps.lambda.rhat)).toBeLessThan(1.05);
  },
);
