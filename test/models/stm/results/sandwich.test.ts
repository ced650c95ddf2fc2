import { quantiles } from "../../../../src/diagnostics/quantiles";
import { predictMedian } from "../../../../src/models/stm/results/predict";
import { createRng } from "../../../../src/random/rng";
import { gmrf } from "../../../../src/spatial/index";
import { constantKernel } from "../../../../src/spatial/spatial-kernel";
import { denseLaplacian, invert, product, times } from "../../../spatial/dense";
import { list, noise, onLine, regress, squares, sum } from "../dense";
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

test("mean and sd are the mixture over departures from each smooth map, written out densely", async () => {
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
      (row, a) => row.map((h, b) => nu * phi[name] * h + (a === b ? nu / 4 + precision[a] : 0)),
    );
    const roughen = invert(system).inverse.map((row, a) =>
      row.map((entry, b) => Number(a === b) - entry * precision[b]),
    );
    const moves = fits.map(({ solver, residuals, leverage }, d) =>
      solver[k].map((w, i) => (w * residuals[i]) / (1 - leverage[i]) / units[d]),
    );
    const b = fits.map(({ beta }, d) => beta[k] / units[d]);
    const [r, roughMoves] = [times(roughen, b), product(roughen, moves)];
    const [c, v] = [moves.map(squares), roughMoves.map(squares)];
    const w = moves.map((own, d) => sum(own.map((move, i) => move * roughMoves[d][i])));
    const totals = c.map((own, d) => [0.03, 0.12, 0.5, 2, 8, 32, 256].map((t) => t * own + v[d]));
    const density = (d, j) =>
      totals[d] ? Math.exp(-(r[d] ** 2) / totals[d][j] / 2) / Math.sqrt(totals[d][j]) : 1;
    let weights = list(7, () => 1);
    const chances = (d) => {
      const own = weights.map(
        (weight, j) => weight * density(d, j) * (density(d - 1, j) * density(d + 1, j)) ** 0.3,
      );
      return own.map((term) => term / sum(own));
    };
    for (let step = 0; step < 20; step++) {
      weights = weights.map((_, j) => 0.02 * size + sum(list(size, (d) => chances(d)[j])));
    }
    const { mean, sd, standardized } = maps.beta[name];
    b.forEach((own, d) => {
      const average = (value) => sum(chances(d).map((chance, j) => chance * value(totals[d][j])));
      const expected = average((total) => own - (r[d] * w[d]) / total);
      const variance = average(
        (total) => c[d] - w[d] ** 2 / total + (own - (r[d] * w[d]) / total - expected) ** 2,
      );
      expect(mean[d] / units[d]).toBeCloseTo(expected, 2);
      expect(sd[d] / units[d] / Math.sqrt(variance + (expected - own) ** 2)).toBeCloseTo(1, 2);
      expect(standardized[d]).toBe(mean[d] / sd[d]);
    });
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
  const paper = await sdOf(doubled, { preset: "paper" });
  expect([paper.mean, paper.sd]).toEqual([paper.posteriorMean, paper.posteriorSd]);
});

test("a focal effect keeps its size in mean and in predictions, and the rest is still smoothed", async () => {
  const [x, year] = [list(60, (i) => i % 2), list(60, (i) => 2000 + (i % 7))];
  const truth = (d) => (d % 40 === 20 ? 2 : 0);
  const fit = await quickFit(
    onLine(
      noise(200, 60, (d, i) => truth(d) * x[i]),
      { x, year },
    ),
  );
  const { mean, sd, posteriorMean, unsmoothed } = fit.maps.beta.x;
  const atPeaks = (map) => sum(map.filter((_, d) => truth(d) > 0)) / 5;
  // Least squares has an error of 0.115 in that average.
  expect(Math.abs(atPeaks(mean) - 2)).toBeLessThan(0.35);
  expect(atPeaks(posteriorMean)).toBeLessThan(1);
  expect(atPeaks(mean.map((own, d) => Math.abs(own - 2) < 1.96 * sd[d]))).toBeGreaterThanOrEqual(
    0.8,
  );
  const error = (map) => squares(map.map((own, d) => own - truth(d)));
  expect(error(mean)).toBeLessThan(error(unsmoothed.estimate) / 3);
  const predicted = [0, 1].map((own) => predictMedian(fit, { x: own, year: 2003 }));
  expect(Math.abs(atPeaks(predicted[0]) - 10)).toBeLessThan(0.35);
  expect(Math.abs(atPeaks(predicted[1]) - 12)).toBeLessThan(0.35);
});

test.each([
  ["lesions", (rng, x) => Number(rng.uniform() < 0.1 + 0.4 * x), [0.1, 0.4]],
  ["skewed values of both signs", (rng, x) => -Math.log(rng.uniform()) - 1 + x, [0, 1]],
])("mean is about means in %s", async (_, draw, truth) => {
  const [rng, x] = [createRng(1), list(80, (i) => i % 2)];
  const { maps } = await quickFit(
    onLine(
      list(100, () => x.map((own) => draw(rng, own))),
      { x },
    ),
  );
  Object.values(maps.beta).forEach(({ mean, sd }, k) => {
    const covered = mean.filter((own, d) => Math.abs(own - truth[k]) < 1.96 * sd[d]);
    expect(covered.length).toBeGreaterThan(85);
  });
});

test("the intercept's mean and sd are those of least squares where nothing is smoothed away", async () => {
  const year = list(200, (i) => 2000 + (i % 10));
  const y = noise(1, 200, (_, i) => 5 * (year[i] - 1990));
  const { mean, sd, unsmoothed } = (await quickFit(onLine(y, { year }), { lambda: 1 })).maps.beta
    .intercept;
  expect(Math.abs(mean[0] - unsmoothed.estimate[0])).toBeLessThan(0.1 * unsmoothed.se[0]);
  expect(sd[0] / unsmoothed.se[0]).toBeCloseTo(1, 1);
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
