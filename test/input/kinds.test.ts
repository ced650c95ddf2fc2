import ndarray from "ndarray";
import { runInNewContext } from "node:vm";
import { createRng, essBulk, fitEiv, rhat, sample, simulateEiv, summarize } from "../../src";
import { checkKeys } from "../../src/input/check";
import { copyOf } from "../../src/input/plain";
import { checkResult } from "../../src/input/results";

const quiet = { seed: 1, warmup: 20, draws: 20, onWarning() {} };
const { data } = simulateEiv({ groups: 3, pairs: 30, seed: 1 });

test.each([
  [new Map([["a", 1]]), /but is a Map$/],
  [runInNewContext("new Set()"), /but is a Set$/],
  [Promise.resolve({}), /but is a promise \(await it\)$/],
  [new Date(0), /but is a Date$/],
  [new ArrayBuffer(1), /but is an ArrayBuffer$/],
  [7n, /but is the bigint 7$/],
  [[1], /but is an array of length 1$/],
])("what would read as an empty object is refused by name: %#", (value, message) => {
  expect(() => checkKeys("options", value, ["a"])).toThrow(message);
  expect(() => summarize({ a: { b: value } })).toThrow(/draws\.a\.b/);
});

test("objects of a class, of another realm and of no prototype hold options", () => {
  class Options {
    b = 1;
  }
  const bare = Object.assign(Object.create(null), { b: 1 });
  for (const value of [new Options(), runInNewContext("({ b: 1 })"), bare]) {
    expect(() => checkKeys("options", value, ["a"])).toThrow(/unknown key "b"/);
  }
});

test("a copy shares no data with its source, and keeps what has behaviour", () => {
  const view = ndarray(Float64Array.of(1, 2, 3), [2], [1], 1);
  const source = { list: [{ a: 1 }], values: Int32Array.of(1), view, own: { step() {} } };
  source.self = source;
  const copy = copyOf(source);
  source.list[0].a = source.values[0] = view.data[1] = 9;
  expect(copy.list).toEqual([{ a: 1 }]);
  expect(copy.values).toEqual(Int32Array.of(1));
  expect(copy.view).toEqual({ data: Float64Array.of(1, 2, 3), shape: [2], stride: [1], offset: 1 });
  expect(copy.own).toBe(source.own);
  expect(copy.self).toBe(copy);
});

test("a fit that went through JSON is refused by name, however its arrays were written", async () => {
  const fit = await fitEiv(data, quiet);
  const check = (value) => () => checkResult("fit", value, "a result of fitEiv", ["groups"]);
  const asArrays = (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value);
  const [indexed, listed] = [undefined, asArrays].map((how) =>
    JSON.parse(JSON.stringify(fit, how)),
  );
  expect(check(fit)).not.toThrow();
  expect(check(indexed)).toThrow(/through JSON/);
  expect(check({ ...listed, checkpoint: undefined })).toThrow(/through JSON/);
  expect(check(fit.draws)).toThrow(/must be a result of fitEiv, but has no groups/);
  expect(() => summarize(indexed.draws)).toThrow(/through JSON/);
  expect(summarize(listed.draws.slope)).toEqual(summarize(fit.draws.slope));
});

test("draws by chains are refused, though a fit may have many short chains", async () => {
  const rng = createRng(1);
  const all = Float64Array.from({ length: 400 }, () => rng.normal());
  const views = Array.from({ length: 100 }, (_, i) => all.subarray(4 * i, 4 * i + 4));
  const layouts = [views, views.map((row) => row.slice()), views.map((row) => [...row])];
  for (const rows of [...layouts, ndarray(all, [100, 4])]) {
    for (const diagnose of [rhat, essBulk, summarize]) {
      expect(() => diagnose(rows)).toThrow(/100 chains of 4 draws.*Transpose/);
    }
  }
  const target = { dimension: 1, logDensity: ([x]) => -x * x };
  const fit = await sample(target, { ...quiet, chains: 100 });
  expect(summarize(fit.draws)[0].rhat).toBeGreaterThan(0.9);
});
