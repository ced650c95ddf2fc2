import fc from "fast-check";
import { readModelSettings, STM_MODEL_OPTIONS } from "../../../../src/models/stm/options";
import { prepare } from "../../../../src/models/stm/prepare";
import { readImageStudy } from "../../../../src/models/stm/study";
import { TableReader } from "../../../../src/models/stm/tables/tables";
import { createRng } from "../../../../src/random/rng";
import { withRun } from "../../../../src/run/run";
import { lattice } from "../../../../src/spatial/lattice";

const sum = (values) => values.reduce((total, value) => total + value, 0);

async function tabulate(y, x, options) {
  const data = {
    images: y.map((value) => [value]),
    covariates: { x },
    space: lattice({ shape: [1] }),
  };
  const warnings = [];
  const all = { preset: "paper", ...options, onWarning: (warning) => warnings.push(warning) };
  const { model } = await withRun(
    { name: "test", optionNames: Object.keys(STM_MODEL_OPTIONS) },
    all,
    async (run) =>
      prepare(
        await readImageStudy(data, run, (space, coding) =>
          readModelSettings(run.options, space, coding),
        ),
        run,
      ),
  );
  return { model, warnings };
}

/** A table's errors against simple regression in closed form: in standard errors, and in log likelihood. */
function errorsAt(model, z, x, lambda) {
  const n = z.length;
  const [meanX, meanZ] = [sum(x) / n, sum(z) / n];
  const sxx = sum(x.map((value) => (value - meanX) ** 2));
  const slope = sum(x.map((value, i) => (value - meanX) * (z[i] - meanZ))) / sxx;
  const squares = 0.001 + sum(x.map((value, i) => (z[i] - meanZ - slope * (value - meanX)) ** 2));
  const table = new Float64Array(3);
  new TableReader(model).summarize(0, lambda, table, 0);
  const sd = Math.sqrt(squares / n);
  return [
    Math.abs(table[1] - slope) / (sd / Math.sqrt(sxx)),
    Math.abs(table[0] + table[1] * meanX - meanZ) / (sd / Math.sqrt(n)),
    (n / 2) * Math.abs(Math.log(table[2] / squares)),
  ];
}

test("raw tables are accurate over the whole range, for any level and skew", async () => {
  const arbitrary = fc.record({
    seed: fc.nat(),
    n: fc.integer({ min: 4, max: 400 }),
    logSd: fc.constantFrom(0.01, 0.2, 1, 3),
    level: fc.constantFrom(1e-3, 1, 1e6),
    outlier: fc.constantFrom(1, 1e-12, 1e3),
  });
  const property = fc.asyncProperty(arbitrary, async ({ seed, n, logSd, level, outlier }) => {
    const rng = createRng(seed);
    const x = Array.from({ length: n }, () => rng.normal());
    const y = x.map(
      (value, i) => level * Math.exp(logSd * (value + rng.normal())) * (i ? 1 : outlier),
    );
    const { model, warnings } = await tabulate(y, x, { lambdaRange: [-3.5, 3.5] });
    expect(warnings).toEqual([]);
    for (let i = 0; i < 40; i++) {
      const lambda = 7 * rng.uniform() - 3.5;
      const z = y.map((value) => Math.expm1(lambda * Math.log(value)) / lambda);
      expect(Math.max(...errorsAt(model, z, x, lambda))).toBeLessThan(0.02);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("normalised tables are accurate wherever the likelihood is not negligible", async () => {
  const rng = createRng(2);
  const x = Array.from({ length: 300 }, () => rng.normal());
  const y = x.map((value) => (5 + value / 2 + rng.normal()) ** 4);
  const g = Math.exp(sum(y.map(Math.log)) / y.length);
  const { model } = await tabulate(y, x, { boxCox: "normalized" });
  const [[peak], [width]] = [model.tables.peak, model.tables.width];
  expect(Math.abs(peak - 0.25)).toBeLessThan(3 * width);
  for (let score = -5; score <= 5; score += 0.25) {
    const lambda = peak + score * width;
    const z = y.map((value) => g + (g * Math.expm1(lambda * Math.log(value / g))) / lambda);
    expect(Math.max(...errorsAt(model, z, x, lambda))).toBeLessThan(0.02);
  }
});

test("values that span 300 orders of magnitude give finite tables", async () => {
  const y = [1e-300, 1e-45, 0.4, 0.5, 0.3, 0.9, 2];
  const { model, warnings } = await tabulate(y, [1, 2, 3, 4, 5, 6, 7], {});
  expect(warnings).toEqual([]);
  expect(model.tables.blocks[0].every(Number.isFinite)).toBe(true);
});
