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
  const later = { permutations: 99, onWarning() {} };
  const merged = await mergeFits([await part(0), await part(1)], data, later);
  expect(merged.maps).toEqual((await fit(data, { ...options, chains: 2, ...later })).maps);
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
