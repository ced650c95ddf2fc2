import { quantiles } from "../../../../src/diagnostics/quantiles";
import { predictMedian } from "../../../../src/models/stm/results/predict";
import { createRng } from "../../../../src/random/rng";
import { gmrf } from "../../../../src/spatial/index";
import { constantKernel } from "../../../../src/spatial/spatial-kernel";
import { denseLaplacian, invert, product } from "../../../spatial/dense";
import { list, onLine, regress, squares, sum } from "../dense";
import { quickFit } from "../studies";

/** Images whose errors are mostly shared between locations. Only age has an effect. */
function correlatedStudy(n, size, seed) {
  const rng = createRng(seed);
  const [age, dose, own] = list(3, () => list(n, () => rng.normal()));
  const y = list(size, (d) =>
    own.map((shared, i) => (1 + d) * (20 + age[i] * Math.sin(d) + shared + 0.4 * rng.normal())),
  );
  return { y, age, dose };
}

test("sd is the sandwich error of each map under its own nu, phi and kernel, where that is larger", async () => {
  const [n, size] = [30, 12];
  const { y, age, dose } = correlatedStudy(n, size, 1);
  y[3][5] = NaN;
  const data = onLine(y, { age, dose });
  const [phi, kernel] = [{ intercept: 1, age: 3, dose: 200 }, { dose: constantKernel() }];
  const { maps, draws } = await quickFit(data, { lambda: 1, phi, kernel });
  const rows = age.map((years, i) => [1, years, dose[i]]);
  const fits = y.map((values) => regress(rows, values));
  const units = fits.map(({ residuals }, d) =>
    Math.sqrt(squares(residuals) / (n - (d === 3 ? 4 : 3))),
  );

  for (const [k, name, x] of [
    [1, "age", age],
    [2, "dose", dose],
  ]) {
    // The prior is on the effect of one sd of the covariate, in residual sds of the location.
    const nu =
      (quantiles(draws.nu[name], [0.5])[0] * squares(x.map((v) => v - sum(x) / n))) / (n - 1);
    const precision = fits.map(
      ({ solver }, d) => (maps.tau.mean[d] * units[d] ** 2) / squares(solver[k]),
    );
    const system = denseLaplacian(gmrf({ space: data.space, kernel: kernel[name] }).laplacian).map(
      (row, a) => row.map((h, b) => nu * phi[name] * h + (a === b ? nu + precision[a] : 0)),
    );
    const moves = fits.map(({ solver, residuals, leverage }, d) =>
      solver[k].map((w, i) => (precision[d] * w * residuals[i]) / (1 - leverage[i]) / units[d]),
    );
    const { mean, sd, posteriorSd, standardized } = maps.beta[name];
    product(invert(system).inverse, moves).forEach((smoothed, d) => {
      const expected = Math.max(posteriorSd[d], units[d] * Math.sqrt(squares(smoothed)));
      expect(sd[d] / expected).toBeCloseTo(1, 2);
      expect(standardized[d]).toBe(mean[d] / sd[d]);
    });
    if (name === "dose") expect(sd[6]).toBeGreaterThan(1.2 * posteriorSd[6]);
  }
});

test("sd allows for blocks, and the published model keeps its own", async () => {
  const { y, age } = correlatedStudy(20, 12, 2);
  const twice = (values) => [...values, ...values];
  const doubled = onLine(y.map(twice), { age: twice(age) });
  const sdOf = async (data, options = {}) =>
    (await quickFit(data, { lambda: 1, ...options })).maps.beta.age;
  const [apart, together] = [
    await sdOf(doubled),
    await sdOf({ ...doubled, blocks: twice([...age.keys()]) }),
  ];
  expect(sum(together.sd) / sum(apart.sd)).toBeGreaterThan(1.3);
  expect(together.unsmoothed.se[0]).toBeCloseTo(
    (await sdOf(onLine(y, { age }))).unsmoothed.se[0],
    10,
  );
  expect(await sdOf(doubled, { preset: "paper" })).not.toHaveProperty("posteriorSd");
});

test("predictMedian undoes the raw transform and the shift, in large units too", async () => {
  const x = list(12, (i) => i);
  const curve = (at) => 1e6 * (1 - 0.06 * at) ** (-1 / 3) - 100;
  const fit = await quickFit(onLine([x.map(curve)], { x }), {
    preset: "paper",
    lambda: -3,
    shift: 100,
  });
  expect(predictMedian(fit, { x: 4.5 })[0]).toBeCloseTo(curve(4.5), 5);
  expect(predictMedian(fit, { x: 20 })[0]).toBeNaN();
  expect(() => predictMedian({}, { x: 1 })).toThrow(/must be a result of fitStm/);
});
