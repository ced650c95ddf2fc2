import { list, noise, onLine, quickTest } from "../dense";
import { quickFit, smallStudy } from "../studies";

test("a fit has the same tests", async () => {
  const study = smallStudy();
  const data = {
    ...study,
    covariates: { ...study.covariates, site: list(30, (i) => "abc"[i % 3]) },
  };
  const options = { permutations: 19, tfce: true, contrasts: { both: { age: 1, dose: 1 } } };
  const { maps, tested, quality, counts, subjects } = await quickTest(data, options);
  expect(await quickFit(data, options)).toMatchObject({ maps, tested, quality, counts, subjects });
  const { beta } = (await quickFit(data, { test: ["dose"] })).maps;
  expect(beta.age.z.every(Number.isNaN)).toBe(true);
  expect(beta.age.unsmoothed).toEqual(maps.beta.age.unsmoothed);
});

describe("over several chunks", () => {
  const y = noise(17_000, 10);
  y[16_500][3] = NaN;
  const data = onLine(y, { half: list(10, (i) => i % 2), two: list(10, (i) => i < 2) });

  test("workers give the same maps, and every stage reports its end", async () => {
    const options = { permutations: 9, tfce: true, scales: [0, 3], lambda: y.map((_, d) => d % 2) };
    const ended = [];
    const onStage = ({ stage, done, total }) => done === total && ended.push(stage);
    const bytes = ({ maps }) =>
      JSON.stringify(
        Object.values(maps.beta).map(({ z, pFwe, pTfce }) => [...z, ...pFwe, ...pTfce]),
      );
    const covariates = { half: data.covariates.half };
    for (const own of [covariates, { two: data.covariates.two }]) {
      const alone = await quickTest({ ...data, covariates: own }, options);
      expect(
        bytes(
          await quickTest({ ...data, covariates: own }, { ...options, workers: 2, onStage }),
        ) === bytes(alone),
      ).toBe(true);
    }
    expect(ended.slice(0, 5)).toEqual([
      "images",
      ...["residuals", "smoothing", "flips", "TFCE"].map((stage) => `${stage} for half`),
    ]);
    expect(ended).toContain("shuffles for two");
  }, 60_000);

  test("a test can be cancelled", async () => {
    const controller = new AbortController();
    const onStage = ({ stage }) =>
      stage.startsWith("smoothing") && controller.abort(new Error("enough"));
    await expect(quickTest(data, { signal: controller.signal, onStage })).rejects.toThrow("enough");
  });
});

test("images that are changed after the call are read as they were", async () => {
  const data = onLine(noise(6, 20), { half: list(20, (i) => i < 10) });
  const expected = await quickTest(data);
  const pending = quickTest(data);
  data.images.reverse()[0].fill(3);
  expect(await pending).toEqual(expected);
});
