import { loadFit, mergeFits, sample, saveFit } from "../src";
import { smallStudies } from "./support/small-studies";

const options = { seed: 3, warmup: 40, draws: 60, onWarning() {} };

test.each(Object.entries(smallStudies))(
  "%s: saved parts merge into the fit of one run",
  async (_, { fit, data }) => {
    const parts = [];
    for (const chainNumbers of [[2], [0, 3], [1]]) {
      parts.push(loadFit(saveFit(await fit(data, { ...options, chainNumbers }))));
    }
    const onProgress = jest.fn();
    const merged = await mergeFits(parts, data, { onWarning() {}, onProgress });
    expect(merged).toEqual(await fit(data, options));
    expect(onProgress.mock.calls.map(([{ iteration }]) => iteration)).toEqual([100, 100, 100, 100]);
  },
);

test("parts may leave the sign flips to the merge", async () => {
  const { fit, data } = smallStudies.fitStm;
  const part = (chain) => fit(data, { ...options, chainNumbers: [chain], permutations: 0 });
  const parts = [await part(0), await part(1)];
  for (const later of [{}, { permutations: 99 }, { permutations: 0 }]) {
    const merged = await mergeFits(parts, data, { onWarning() {}, ...later });
    expect(merged).toEqual(await fit(data, { ...options, chains: 2, ...later }));
  }
});

test("small parts leave convergence to the merge, but a small whole run does not", async () => {
  const { fit, data } = smallStudies.sample;
  const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
  const part = await fit(data, { ...options, chainNumbers: [0] });
  expect(codesOf(part)).not.toContain("low-ess");
  expect((await fit(data, { resume: part, onWarning() {} })).warnings).toEqual(part.warnings);
  expect(codesOf(await mergeFits([part], data, options))).toContain("low-ess");
  expect(codesOf(await fit(data, { ...options, chainNumbers: [0], chains: 1 }))).toContain(
    "low-ess",
  );
});

test("other data are refused", async () => {
  const { fit, data } = smallStudies.fitEiv;
  const changed = { ...data, y: data.y.with(7, data.y[7] + 1e-9) };
  await expect(mergeFits([await fit(data, options)], changed)).rejects.toThrow(/other data/);
});

test("parts of a caller's own function are refused if any was made from other data", async () => {
  const centredOn = (mean) => ({ dimension: 1, logDensity: ([x]) => -((x - mean) ** 2) });
  const part = (mean, chain) => sample(centredOn(mean), { ...options, chainNumbers: [chain] });
  const merge = (parts) => mergeFits(parts, centredOn(0), { onWarning() {} });
  expect((await merge([await part(0, 0), await part(0, 1)])).draws.x[0]).toHaveLength(2);
  await expect(merge([await part(0, 0), await part(0.01, 1)])).rejects.toThrow(/other data/);
});
