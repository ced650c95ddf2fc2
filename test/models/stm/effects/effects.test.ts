import { normalCdf } from "../../../../src/numeric/normal";
import { studentT } from "../../../../src/distributions/student-t";
import { buildDesign } from "../../../../src/models/stm/design/design";
import { computeEffects } from "../../../../src/models/stm/effects/effects";
import { predictMedian } from "../../../../src/models/stm/effects/index";
import { normalScore } from "../../../../src/models/stm/effects/p-values";
import { createRng } from "../../../../src/random/rng";
import { withRun } from "../../../../src/run/run";
import { gmrf, lattice } from "../../../../src/spatial/index";
import {
  denseLaplacian,
  invert,
  largestGap,
  product,
  times,
  transpose,
} from "../../../spatial/dense";

const list = (length, make) => Array.from({ length }, (_, i) => make(i));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const laplacianOf = (size) => gmrf({ space: lattice({ shape: [size] }) }).laplacian;

/** The effects of `y[location][subject]` on a line, from a posterior that is made up. */
function effectsOf(y, covariates, { lambda = 1, nu = 5, phi = 2, workers = 0, ...rest } = {}) {
  const design = buildDesign({ covariates }, () => {});
  const laplacian = laplacianOf(y.length);
  const input = {
    design,
    contrasts: [],
    usable: Int32Array.from(y.keys()),
    values: (row, out) => out.set(y[row]),
    shift: new Float64Array(y.length),
    lambda: new Float64Array(y.length).fill(lambda),
    beta: design.names.map(() => new Float64Array(y.length)),
    boxCox: "raw",
    standardized: false,
    priors: design.names.map(() => ({ nu, phi, laplacian })),
    permutations: 0,
    seed: 1,
    ...rest,
  };
  const spec = { name: "test", optionNames: [], defaults: { warmup: 1, draws: 1 } };
  return withRun(spec, { workers }, (run) => computeEffects(input, run));
}

/** Least squares by the normal equations, on the rows where y is not NaN. */
function regress(rows, y) {
  const x = rows.map((row, i) => (Number.isNaN(y[i]) ? row.map(() => 0) : row));
  const known = y.map((value) => value || 0);
  const solver = product(invert(product(transpose(x), x)).inverse, transpose(x));
  const beta = times(solver, known);
  const leverage = x.map((row, i) => sum(row.map((value, k) => value * solver[k][i])));
  return { beta, solver, leverage, residuals: times(x, beta).map((fit, i) => known[i] - fit) };
}

function study(n, size, seed = 1) {
  const rng = createRng(seed);
  const age = list(n, () => 40 + 10 * rng.normal());
  const group = list(n, (i) => ["a", "b", "c"][i % 3]);
  const rows = age.map((years, i) => [1, years, Number(i % 3 === 1), Number(i % 3 === 2)]);
  const y = list(size, (d) => age.map((years) => Math.exp(0.002 * d * years + 0.3 * rng.normal())));
  return { covariates: { age, group }, rows, y };
}
const boxCox = (y, lambda) => (y ** lambda - 1) / lambda;

describe("unsmoothed", () => {
  const { covariates, rows, y } = study(19, 3);
  y[1][4] = y[1][9] = NaN;

  test.each(["raw", "normalized"])("is least squares with HC3 errors, %s", async (form) => {
    const contrasts = [{ name: "bOverC", weights: [0, 0, 1, -1] }];
    const shift = Float64Array.of(0.25, 0.25, 0.25);
    const effects = await effectsOf(y, covariates, {
      lambda: -0.7,
      boxCox: form,
      contrasts,
      shift,
    });
    for (const d of y.keys()) {
      const logs = y[d].filter((value) => value > 0).map(Math.log);
      const g = Math.exp(sum(logs) / logs.length);
      const z = y[d].map((v) =>
        form === "raw" ? boxCox(v, -0.7) : g + g * boxCox(v / g, -0.7) - 0.25,
      );
      const { beta, solver, leverage, residuals } = regress(rows, z);
      beta.push(beta[2] - beta[3]);
      solver.push(solver[2].map((w, i) => w - solver[3][i]));
      [...effects.coefficients, ...effects.contrasts].forEach(({ unsmoothed }, k) => {
        const variance = sum(
          solver[k].map((w, i) => ((w * residuals[i]) / (1 - leverage[i])) ** 2),
        );
        expect(unsmoothed.estimate[d]).toBeCloseTo(beta[k], 10);
        expect(unsmoothed.se[d]).toBeCloseTo(Math.sqrt(variance), 10);
      });
    }
  });

  test("has no error for a group of one, and still has the others", async () => {
    const lone = { ...covariates, lone: list(19, (i) => i === 0) };
    const { coefficients } = await effectsOf(y, lone);
    expect(coefficients[4].unsmoothed.se[0]).toBeNaN();
    expect(coefficients[1].unsmoothed.se[0]).toBeGreaterThan(0);
  });
});

describe("the score test", () => {
  test("is Student's test for two equal groups without smoothing", async () => {
    // Student's sleep data, as independent groups: t = 1.8608 on 18 degrees of freedom.
    const y = [
      0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2, 1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6,
      4.6, 3.4,
    ];
    const { coefficients } = await effectsOf([y], { drug: list(20, (i) => i >= 10) });
    expect(coefficients[1].p[0]).toBeCloseTo(0.07919, 5);
    expect(2 * normalCdf(-coefficients[1].z[0])).toBeCloseTo(0.07919, 5);
    expect([coefficients[0].z[0], coefficients[1].pFwe[0]]).toEqual([NaN, NaN]);
  });

  test.each([
    [13, false],
    [13, true],
    [120, false],
  ])("agrees with the method written out densely: %d subjects, missing %s", async (n, missing) => {
    const { covariates, rows, y } = study(n, 9);
    if (missing) y[2][0] = y[2][7] = y[3][5] = NaN;
    const permutations = 49;
    const maps = (await effectsOf(y, covariates, { permutations })).coefficients[2];

    const others = rows.map((row) => row.toSpliced(2, 1));
    const x = rows.map((row) => row[2]);
    const e = y.map((values) => regress(others, values).residuals);
    const cAt = y.map(
      (values) =>
        regress(
          others,
          x.map((v, i) => v + 0 * values[i]),
        ).residuals,
    );
    const squares = (values) => sum(values.map((value) => value * value));
    const tau = e.map((own, d) => (y[d].filter((value) => value > 0).length - 3) / squares(own));
    const system = denseLaplacian(laplacianOf(9)).map((row, a) =>
      row.map((h, b) => 5 * 2 * h + (a === b ? 5 + tau[a] * squares(cAt[a]) : 0)),
    );
    const smooth = (of) =>
      product(
        invert(system).inverse,
        list(9, (d) => list(n, (i) => tau[d] * of(d, i))),
      );
    const [f, u] = [smooth((d, i) => e[d][i]), smooth((d, i) => cAt[d][i] * e[d][i])];
    const { residuals: c, leverage, solver } = regress(others, x);
    const statistic = (scores) => Math.abs(sum(scores)) / Math.sqrt(squares(scores));

    const rng = createRng(1, "sign flips");
    const largest = list(permutations, () => {
      const bytes = list(Math.ceil(n / 8), () => rng.integer(256));
      const flip = (values) => values.map((v, i) => ((bytes[i >> 3] >> (i % 8)) & 1 ? -v : v));
      const flipped = list(9, (d) => {
        const refit = times(others, times(solver, flip(f[d])));
        return statistic(flip(u[d]).map((score, i) => score - c[i] * refit[i]));
      });
      return Math.max(...flipped);
    });
    const free = sum(c.map((value, i) => value * value * (1 - leverage[i]))) / squares(c);
    for (const d of y.keys()) {
      const T = statistic(u[d]);
      const t = T * Math.sqrt(((n - 4) / (n - T * T)) * (free / (1 - 3 / n)));
      const p = 2 * studentT({ df: n - 4 }).sf(t);
      const familywise = (1 + largest.filter((most) => most >= T).length) / (permutations + 1);
      expect(maps.p[d]).toBeCloseTo(p, 3);
      expect(Math.sign(maps.z[d])).toBe(Math.sign(sum(u[d])));
      expect(maps.pFwe[d]).toBeCloseTo(Math.max(p, familywise), 3);
    }
  });

  test("a contrast is the coefficient that another reference gives", async () => {
    const { covariates, y } = study(24, 6);
    const contrasts = [{ name: "cOverB", weights: [0, 0, -3, 3] }];
    const [contrast] = (await effectsOf(y, covariates, { contrasts, permutations: 99 })).contrasts;
    const group = covariates.group.map((level) => (level === "a" ? "z" : level));
    // The difference of two fields has twice the variance of each.
    const recoded = await effectsOf(y, { ...covariates, group }, { nu: 2.5, permutations: 99 });
    expect(largestGap(contrast.z, recoded.coefficients[2].z)).toBeLessThan(1e-5);
    expect(largestGap(contrast.pFwe, recoded.coefficients[2].pFwe)).toBeLessThan(1e-5);
  });

  test("by default, does not depend on the units of a location or a covariate", async () => {
    const { covariates, y } = study(15, 5);
    const options = { lambda: -3, boxCox: "normalized", standardized: true };
    const plain = await effectsOf(y, covariates, options);
    const rescaled = y.map((values, d) => values.map((v) => v * [1e6, 1, 1e-90, 1e90, 7][d]));
    const age = covariates.age.map((years) => 2e9 - 3e7 * years);
    const other = await effectsOf(rescaled, { ...covariates, age }, options);
    const mirrored = other.coefficients[1].z.map((z) => -z);
    expect(largestGap(plain.coefficients[1].z, mirrored)).toBeLessThan(1e-5);
  });

  test("gives the same maps with workers, over several chunks", async () => {
    const { covariates, y } = study(12, 4200);
    const small = y.map((values) => values.map(Math.log));
    const run = (workers) =>
      effectsOf(small, { age: covariates.age }, { permutations: 19, workers });
    const [alone, shared] = [(await run(0)).coefficients[1], (await run(2)).coefficients[1]];
    expect(largestGap(alone.z, shared.z) + largestGap(alone.pFwe, shared.pFwe)).toBe(0);
  });

  test.each([
    ["10 subjects", 10, 5, 1],
    ["a small group with 2.5 times the spread", 40, 12, 2.5],
  ])("keeps both error rates with %s", async (_, n, few, spread) => {
    const rng = createRng(n);
    const repeats = 200;
    let [flagged, alarms] = [0, 0];
    for (let seed = 0; seed < repeats; seed++) {
      const y = list(120, () => list(n, (i) => rng.normal() * (i < few ? spread : 1)));
      const options = { permutations: 19, seed, phi: 0 };
      const { p, pFwe } = (await effectsOf(y, { few: list(n, (i) => i < few) }, options))
        .coefficients[1];
      flagged += p.filter((value) => value < 0.05).length / p.length / repeats;
      alarms += Number(pFwe.some((value) => value <= 0.05)) / repeats;
    }
    expect(Math.abs(flagged - 0.05)).toBeLessThan(0.02);
    expect(Math.abs(alarms - 0.05)).toBeLessThan(3 * Math.sqrt((0.05 * 0.95) / repeats));
  });

  test("z stays finite and right where p underflows", async () => {
    // log P(Z > 50), from the series -z^2 / 2 - log(z sqrt(2 pi)) + log(1 - 1 / z^2 + 3 / z^4).
    const logTail =
      -1250 - Math.log(50 * Math.sqrt(2 * Math.PI)) + Math.log1p(-1 / 2500 + 3 / 2500 ** 2);
    expect(normalScore(logTail)).toBeCloseTo(50, 9);
    const y = list(400, (i) => (i % 2) + 0.01 * Math.sin(i));
    const { z, p } = (await effectsOf([y], { odd: list(400, (i) => i % 2) })).coefficients[1];
    expect(p[0]).toBe(0);
    expect(z[0]).toBeGreaterThan(50);
    expect(z[0]).toBeLessThan(70);
  });
});

test("predictMedian undoes the raw transform and the shift, in large units too", async () => {
  const x = list(12, (i) => i);
  const curve = (at) => 1e6 * (1 - 0.06 * at) ** (-1 / 3);
  const shift = Float64Array.of(100);
  const fit = await effectsOf([x.map(curve)], { x }, { lambda: -3, shift });
  expect(predictMedian(fit, { x: 4.5 })[0]).toBeCloseTo(curve(4.5) - 100, 5);
  expect(predictMedian(fit, { x: 20 })[0]).toBeNaN();
  expect(() => predictMedian({}, { x: 1 })).toThrow(/must come from fitStm/);
});
