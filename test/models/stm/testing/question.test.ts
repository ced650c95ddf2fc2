// The defaults may gain power, but must not change what is asked.
import { normal, studentT } from "../../../../src";
import { createRng } from "../../../../src/random/rng";
import { largestGap } from "../../../spatial/dense";
import { list, noise, onLine, PLAIN, quickTest, regress, squares, sum } from "../dense";
import { codesOf, quickFit } from "../studies";

/** How many of 30 studies have a finding. At a rate of 5%, more than 6 has a chance of 0.0006. */
async function alarmsIn(make, options) {
  let alarms = 0;
  for (let seed = 1; seed <= 30; seed++) {
    const { maps } = await quickTest(make(createRng(seed, "null")), { seed, ...options });
    alarms += Object.values(maps.beta)[0].pFwe.some((p) => p <= 0.05);
  }
  return alarms;
}

describe("the scale of the values", () => {
  const [x, age] = [list(30, (i) => i % 3 === 0), list(30, (i) => 20 + ((i * 7) % 30))];
  const y = noise(5, 30).map((own) => own.map((z, i) => Math.exp(z - 10) + age[i] / 10));

  test("is that of the normal scores of the residuals", async () => {
    const others = age.map((years) => [1, years]);
    const scores = y.map((values) => {
      const { residuals } = regress(others, values);
      const rankOf = (own) => residuals.filter((other) => other <= own).length;
      return residuals.map((own) =>
        normal({ mean: 0, sd: 1 }).quantile((rankOf(own) - 0.375) / 30.25),
      );
    });
    const zOf = async (values, options) =>
      (await quickTest(onLine(values, { x, age }), options)).maps.beta.x.z;
    expect(largestGap(await zOf(y, { scales: [0] }), await zOf(scores, PLAIN))).toBeLessThan(1e-5);
  });

  test("is as given where many are tied", async () => {
    const counts = onLine(
      y.map((own) => own.map(Math.round)),
      { x, age },
    );
    expect((await quickTest(counts, { scales: [0] })).maps).toEqual(
      (await quickTest(counts, PLAIN)).maps,
    );
  });

  test("is Box-Cox when asked for, in a fit too", async () => {
    const data = onLine(y, { x });
    const { maps } = await quickTest(data, { lambda: "estimate", permutations: 19 });
    expect(maps).not.toEqual((await quickTest(data, { permutations: 19 })).maps);
    expect((await quickTest(data, { lambdaRange: [-3, 3], permutations: 19 })).maps).toEqual(maps);
    const fit = await quickFit(data, { lambda: "estimate" });
    expect(fit).toMatchObject({ maps });
    expect(fit.draws).toEqual((await quickFit(data)).draws);
    await expect(quickTest(data, { lambda: "ranks" })).rejects.toThrow('a map or "estimate"');
  });

  test("does not bend a covariate's line into a difference of groups", async () => {
    const make = (rng) => {
      const patient = list(120, (i) => i < 30);
      const years = patient.map((is) => (is ? 70 + 10 * rng.uniform() : 20 + 60 * rng.uniform()));
      const values = list(20, () =>
        years.map((own) => 1 + 0.03 * own + 0.4 * Math.exp(0.6 * rng.normal())),
      );
      return onLine(values, { patient, years });
    };
    expect(await alarmsIn(make, { test: ["patient"] })).toBeLessThanOrEqual(6);
  });
});

describe("a curved covariate", () => {
  const studyOf =
    (bend, effect = 0) =>
    (rng) => {
      const patient = list(100, (i) => i < 50);
      const age = patient.map((is) => (is ? 50 + 8 * rng.normal() : 20 + 60 * rng.uniform()));
      const y = list(60, (d) =>
        age.map(
          (years, i) => 20 - bend(d) * (years - 45) ** 2 + effect * patient[i] + rng.normal(),
        ),
      );
      return onLine(y, { patient, age });
    };

  test.each([
    ["everywhere", () => 0.002],
    ["in a tenth of the map", (d) => (d < 6 ? 0.004 : 0)],
  ])("%s makes no difference of groups", async (_, bend) => {
    expect(await alarmsIn(studyOf(bend), { test: ["patient"] })).toBeLessThanOrEqual(6);
  });

  test("is named, and leaves the effect's size in unsmoothed and in mean", async () => {
    const fit = await quickFit(studyOf(() => 0.004, 0.5)(createRng(1)), { lambda: 1 });
    expect(fit.tested.map(({ curves }) => curves)).toEqual([["age"], []]);
    expect(codesOf(fit)).toContain("curved-covariates");
    // A line alone gives about 1.4. The error of these averages is 0.03.
    const { mean, unsmoothed } = fit.maps.beta.patient;
    for (const map of [mean, unsmoothed.estimate])
      expect(Math.abs(sum(map) / 60 - 0.5)).toBeLessThan(0.1);
  });

  test("is not adjusted for by a spline when its square is what is tested", async () => {
    const age = list(80, (i) => 20 + (i % 61));
    const y = noise(10, 80, (_, i) => Math.abs(age[i] - 50) / 4);
    const { tested, maps } = await quickTest(onLine(y, { age, square: age.map((x) => x * x) }));
    expect(tested.map(({ curves }) => curves)).toEqual([[], []]);
    expect(Math.max(...maps.beta.square.pFwe)).toBeLessThanOrEqual(0.05);
  });

  test("is not supposed where the line is straight", async () => {
    expect(codesOf(await quickTest(studyOf(() => 0)(createRng(1))))).toEqual([]);
  });
});

test("a main effect holds at the mean of a crossed covariate that is far from 0", async () => {
  const [patient, age] = [list(40, (i) => i % 2), list(40, (i) => 60 + (i >> 1))];
  const y = noise(3, 40, (_, i) => patient[i] * (-1 - 0.2 * (age[i] - 69.5)));
  const [data, interactions] = [onLine(y, { patient, age }), [["patient", "age"]]];
  const { maps, centres, warnings } = await quickTest(data, { interactions });
  const { beta } = regress(
    age.map((years, i) => [1, patient[i], years, patient[i] * years]),
    y[0],
  );
  expect(centres).toEqual({ age: expect.closeTo(69.5, 12) });
  expect(warnings).toMatchObject([
    { code: "main-effects", message: expect.stringContaining("age = 69.5") },
  ]);
  expect(maps.beta.patient.unsmoothed.estimate[0]).toBeCloseTo(beta[1] + 69.5 * beta[3], 7);
  expect(maps.beta["patient:age"].unsmoothed.estimate[0]).toBeCloseTo(beta[3], 9);

  const paper = await quickFit(data, { interactions, preset: "paper" });
  expect(paper.maps.beta.patient.unsmoothed.estimate[0]).toBeCloseTo(beta[1], 7);
  expect([paper.centres, paper.warnings[0].message]).toEqual([
    {},
    expect.stringContaining("outside"),
  ]);
  const { checkpoint } = await quickFit(data, { interactions });
  await expect(quickFit(data, { resume: { ...checkpoint, corrections: 1 } })).rejects.toThrow(
    "centres",
  );
});

describe("one sample", () => {
  const skewed = (rng) => -Math.log(rng.uniform()) - 1;
  const sampleOf = (size, n, draw) => (rng) =>
    onLine(
      list(size, (d) => list(n, () => draw(rng, d))),
      {},
    );
  const test0 = { test: ["intercept"] };

  test.each([
    ["everywhere", skewed],
    ["both ways", (rng, d) => skewed(rng) * (d < 30 ? 1 : -1)],
    ["in a quarter of the map", (rng, d) => (d < 15 ? skewed(rng) : rng.normal())],
  ])("that is skewed %s keeps its error rate", async (_, draw) => {
    expect(await alarmsIn(sampleOf(60, 30, draw), test0)).toBeLessThanOrEqual(6);
  });

  test("that is skewed has no bias to build up at wide scales", async () => {
    const { maps } = await quickTest(sampleOf(2000, 15, skewed)(createRng(1)), {
      ...test0,
      scales: [400],
    });
    // These are some five independent means. Dividing each location by its own sd would give z near -5.
    expect(Math.abs(sum(maps.beta.intercept.z) / 2000)).toBeLessThan(1.5);
  });

  test("that is symmetric keeps its flips", async () => {
    const { tested } = await quickTest(
      sampleOf(60, 12, (rng) => 1 + rng.normal())(createRng(1)),
      test0,
    );
    expect(tested[0].method).toBe("flips");
  });

  test("gets the bootstrap of Student's t, with each tail on its own", async () => {
    const n = 20;
    const data = sampleOf(40, n, (rng, d) => skewed(rng) + (d - 20) / 12)(createRng(2));
    const { tested, maps } = await quickTest(data, { ...test0, scales: [0], tfce: true });
    expect(tested[0].method).toBe("bootstrap");
    const y = list(40, (d) => data.images.map((image) => image[d]));
    const tOf = (values, about) => {
      const mean = sum(values) / n;
      return (mean - about) / Math.sqrt(squares(values.map((v) => v - mean)) / (n - 1) / n);
    };
    const rng = createRng(1, "bootstrap");
    const resampled = list(99, () => {
      const chosen = list(n, () => rng.integer(n));
      return y.map((values) =>
        tOf(
          chosen.map((i) => values[i]),
          sum(values) / n,
        ),
      );
    });
    const { z, p, pFwe, pTfce } = maps.beta.intercept;
    y.forEach((values, d) => {
      const t = tOf(values, 0);
      const reaching = resampled.filter((own) => own.some((other) => other / t >= 1)).length;
      expect(pFwe[d]).toBeCloseTo(Math.max(p[d], Math.min(1, (2 * (reaching + 1)) / 100)), 12);
      expect(normal({ mean: 0, sd: 1 }).cdf(z[d])).toBeCloseTo(studentT({ df: n - 1 }).cdf(t), 2);
    });
    expect([pFwe[39], pTfce[36]].map((own) => own <= 0.05)).toEqual([true, true]);
  });
});
