import { InputError } from "../../src/input/errors";
import { normalLogPdf, normalQuantile } from "../../src/numeric/normal";
import * as plots from "../../src/plot";
import { ticksOf } from "../../src/plot/axis";
import { rankHistograms } from "../../src/plot/chains";
import { estimateDensity } from "../../src/plot/density";
import { importPeer } from "../../src/plot/peers";
import { thinLine, thinScatter } from "../../src/plot/thin";
import { autoregressive, expectClose } from "../diagnostics/support";
import { parse, readAxis } from "./support";

const { plotAutocorrelation, plotDensities, plotIntervals, plotRanks, plotTraces } = plots;
const chains = autoregressive(1, { draws: 100 });
const changed = (rule) => chains.map((chain, c) => chain.map((x, i) => rule(x, c, i)));
const evenly = (n) => Float64Array.from({ length: n }, (_, i) => (i + 0.5) / n);

describe.each(
  Object.entries({ plotTraces, plotDensities, plotRanks, plotAutocorrelation, plotIntervals }),
)("%s", (_, plot) => {
  test("keeps labels as text, and draws awkward chains", async () => {
    const draws = {
      '<b>&"': chains,
      "=1+1\u0000": changed((x) => 1e-200 * x),
      far: changed((x) => 1e15 + x),
      constant: changed(() => 0),
      stuck: changed((x, c) => (c === 0 ? 9 : x)),
      holes: changed((x, c, i) => (i % 7 ? x : [NaN, Infinity][c % 2])),
      void: changed(() => NaN),
      one: [[1]],
    };
    const { texts, all } = await parse(plot(draws, { title: "</svg><script>" }));
    expect(texts).toEqual(expect.arrayContaining(['<b>&"', "=1+1\ufffd", "</svg><script>"]));
    expect(all("b, script")).toEqual([]);
  });

  test("chooses parameters, and says when it leaves some out", async () => {
    const draws = { b: chains, beta: { age: [chains, chains] }, z: new Array(70).fill(chains) };
    const chosen = await parse(plot(draws, { parameters: ["z[7]", "beta"] }));
    const names = chosen.texts.filter((text) => /^(b|z)/.test(text));
    expect(names).toEqual(["z[7]", "beta.age[0]", "beta.age[1]"]);
    expect((await parse(plot(draws))).texts.join(" ")).toContain("of 73 are shown");
    await expect(plot(draws, { parameters: ["zz"] })).rejects.toThrow('parameters[0] is "zz"');
    await expect(plot(draws, { height: 1 })).rejects.toThrow(InputError);
    await expect(plot({ x: [[]] })).rejects.toThrow("no draws of x");
  });
});

test("a long trace is small, and keeps its one spike", async () => {
  const long = autoregressive(2, { draws: 100_000 });
  long[2][54_321] = 1000;
  expect(thinLine(long[2], 100)).toContainEqual([54_321, 1000]);
  const { svg, texts } = await parse(plotTraces({ long }));
  expect(svg.length).toBeLessThan(50_000);
  expect(texts).toContain("1000");
});

test("a thinned scatter keeps its outlier", () => {
  const [x, y] = autoregressive(3, { chains: 2, draws: 50_000 });
  [x[777], y[777]] = [9, -9];
  const { sample, fringe } = thinScatter(
    x,
    y,
    [
      [-10, 10],
      [-10, 10],
    ],
    1000,
  );
  expect(sample.length + fringe.length).toBeLessThanOrEqual(1000);
  expect(fringe).toContainEqual([9, -9]);
});

test("densities match the normal, and the uniform up to its bounds", () => {
  for (const [x, y] of estimateDensity(evenly(20_000).map(normalQuantile), [-3, 3])) {
    expectClose(y, Math.exp(normalLogPdf(x)), 0, 0.01);
  }
  expectClose(
    estimateDensity(evenly(20_000), [-1, 2]).map(([, y]) => y),
    new Array(160).fill(1),
    0.01,
  );
});

test("rank histograms part separate chains, and share ties", () => {
  expectClose(rankHistograms([Float64Array.of(1, 2), Float64Array.of(4, 3)]), [
    [2, 0],
    [0, 2],
  ]);
  expectClose(rankHistograms([Float64Array.of(1, 2), Float64Array.of(2, 2)]), [
    [4 / 3, 2 / 3],
    [2 / 3, 4 / 3],
  ]);
});

test("intervals stand at their quantiles, side by side", async () => {
  const draws = { a: { u: [evenly(1000)] }, b: { u: [evenly(1000).map((u) => u / 2)] } };
  const figure = await parse(plotIntervals(draws, { compare: true, probability: 0.9 }));
  const value = readAxis(figure, 0, ["0.1", "0.9"]);
  const ends = figure
    .all("line[stroke]")
    .map((bar) => ["x1", "x2"].map((end) => value(bar.getAttribute(end))));
  expectClose(
    ends,
    [
      [0.05, 0.95],
      [0.025, 0.475],
      [0.25, 0.75],
      [0.125, 0.375],
    ],
    0,
    0.002,
  );
  expect(figure.texts.slice(0, 2)).toEqual(["a", "b"]);
});

test.each([
  [
    [-2.9, 4.7],
    ["−2", "0", "2", "4"],
  ],
  [
    [0, 3e-9],
    ["0", "1e-9", "2e-9", "3e-9"],
  ],
  [
    [1e8 - 3, 1e8 + 3],
    ["99999998", "100000000", "100000002"],
  ],
  [
    [0.1, 0.35],
    ["0.1", "0.2", "0.3"],
  ],
])("an axis over %p has round ticks", (domain, texts) => {
  expect([...ticksOf({ domain }, 2.5).values()]).toEqual(texts);
});

test.each([
  ["ERR_MODULE_NOT_FOUND", /load linkedom\. Run: npm install/],
  ["ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG", /load linkedom\..*--experimental-vm-modules/],
  [undefined, /load linkedom\. it broke$/],
])("a peer that fails to load with the code %s is named, with the remedy", async (code, advice) => {
  const cause = Object.assign(new Error("it broke"), { code });
  await expect(importPeer("linkedom", Promise.reject(cause))).rejects.toMatchObject({
    message: expect.stringMatching(advice),
    cause,
  });
});
