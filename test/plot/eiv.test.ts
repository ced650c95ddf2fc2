import { readFileSync } from "node:fs";
import { join } from "node:path";
import { agreement, biasAt, fitEiv, simulateEiv } from "../../src/models/eiv";
import {
  plotBias,
  plotBlandAltman,
  plotPairs,
  plotPriors,
  plotResiduals,
  plotSlopes,
} from "../../src/plot";
import { ticksOf } from "../../src/plot/axis";
import { BLUE, VERMILION } from "../../src/plot/colors";
import { loadFit } from "../../src/store";
import { expectClose } from "../diagnostics/support";
import { parse, readAxis } from "./support";

const quick = { seed: 1, workers: 0, chains: 1, warmup: 100, draws: 300, onWarning() {} };
const simulated = simulateEiv({ groups: 3, pairs: 20, meanTrue: 9, seed: 1 }).data;
const data = {
  ...simulated,
  group: Array.from(simulated.group, (g) => ["<b>&", "__proto__", 7][g - 1]),
};

test.each([
  [{}, ["slope", "slopeSd", "sigmaTrue", "sigmaX"]],
  [{ preset: "paper" }, ["slope", "slopeSd", "sigmaTrue", "sigmaX", "sigmaY"]],
  [
    { errors: { x: 0.03, y: 0.03 }, transform: "log" },
    ["slope", "slopeSd", "sigmaTrue", "scatter"],
  ],
])("a fit with %j is drawn", async (options, withPriors) => {
  const fit = await fitEiv(data, { ...quick, ...options });
  const priors = await parse(plotPriors(fit));
  const titles = priors.all("text[font-weight]").map((text) => text.textContent.split(",")[0]);
  expect(titles).toEqual(withPriors);

  const pairs = await parse(plotPairs(fit, data));
  expect(pairs.texts).toEqual(expect.arrayContaining(["group <b>&", "x"]));
  expect(pairs.all("g > g > g > g > circle")).toHaveLength(60);
  const slopes = await parse(plotSlopes({ "a&b": fit, groups: fit }, { groups: [7, "<b>&"] }));
  expect(slopes.texts.slice(0, 5)).toEqual(["a&b", "groups", "all groups", "7", "<b>&"]);
  expect(slopes.texts.includes("slope")).toBe(!options.transform);
  expect((await parse(plotResiduals(fit, data))).all("g > g > g > g > circle")).toHaveLength(60);

  await expect(plotPairs(fit, simulated)).rejects.toThrow('0 pairs in group "<b>&"');
  await expect(plotSlopes(fit, { groups: ["8"] })).rejects.toThrow('groups[0] is "8"');
  await expect(plotPriors(fit.draws)).rejects.toThrow("result of fitEiv");
});

test("the fitted line has the true slope, and least squares half of it", async () => {
  const design = { groups: 1, pairs: 200_000, slope: 2, sigmaX: 1, sigmaY: 1, seed: 1 };
  const { x, y } = simulateEiv(design).data;
  const fit = await fitEiv({ x, y }, { ...quick, errors: { x: 1, y: 1 } });
  const figure = await parse(plotPairs(fit, { x, y }, { identity: false }));
  const [across, up] = [readAxis(figure, 0, ["0", "4"]), readAxis(figure, 1, ["0", "10"])];
  const slopeOf = (color) => {
    const pixels = figure
      .all(`g[stroke="${color}"] > path`)[0]
      .getAttribute("d")
      .match(/[\d.]+/g);
    return (up(pixels.at(-1)) - up(pixels[1])) / (across(pixels.at(-2)) - across(pixels[0]));
  };
  expectClose([slopeOf(BLUE), slopeOf(VERMILION)], [2, 1], 0.02);
  expect(figure.svg.length).toBeLessThan(200_000);
});

test("Bland-Altman limits are the bias give or take 1.96 sd, without incomplete rows", async () => {
  const [x, y] = [
    [11, 22, 33, null],
    [10, 20, 30, 5],
  ];
  const figure = await parse(plotBlandAltman({ x, y }));
  expect(figure.texts).toContain("bias 2, limits 0.04 to 3.96");
  const up = readAxis(figure, 1, ["0", "4"]);
  const limits = figure
    .all(`g[stroke="${VERMILION}"] > line`)
    .map((line) => up(line.getAttribute("y1")));
  expectClose(limits, [0.04, 3.96], 0, 0.01);
  expect(figure.all("circle")).toHaveLength(3);

  const { texts } = await parse(plotBlandAltman({ reference: y, methods: { "<a>": x, same: y } }));
  expect(texts).toEqual(
    expect.arrayContaining(["<a>: bias 2, limits 0.04 to 3.96", "same: bias 0, limits 0 to 0"]),
  );
  await expect(plotBlandAltman({ x: [1], y: [1] })).rejects.toThrow("2 complete pairs");
  await expect(plotBlandAltman({ x, y: [1] })).rejects.toThrow("y has 1 values, but x has 4");
});

test("Bland-Altman limits follow differences that fan out, and mark the levels", async () => {
  const x = Array.from({ length: 200 }, (_, i) => 10 + i);
  // The differences are 10% of the level, up and down in turn.
  const y = x.map((value, i) => value * (i % 2 ? 1.1 : 0.9));
  const curves = (figure) => figure.all(`g[stroke="${VERMILION}"] > path`);
  expect(curves(await parse(plotBlandAltman({ x, y })))).toHaveLength(2);
  expect(curves(await parse(plotBlandAltman({ x, y }, { byLevel: false })))).toHaveLength(0);
  const figure = await parse(plotBlandAltman({ x, y }, { reference: "x", levels: [50, 150] }));
  const up = readAxis(figure, 1, ["0", "20"]);
  const marks = figure
    .all(`g[fill="${VERMILION}"] > circle`)
    .map((dot) => up(dot.getAttribute("cy")));
  expectClose(marks, [-9.8, -29.4, 9.8, 29.4], 0.12);
});

test("a narrow figure cuts no number, and long names keep their ends", async () => {
  const data = { x: [11e6, 22e6, 33e6], y: [10e6, 20e6, 30e6] };
  const names = {
    x: `${"Glucose in plasma ".repeat(9)}lot A`,
    y: `${"Glucose in plasma ".repeat(9)}lot B`,
  };
  const { texts } = await parse(plotBlandAltman(data, { width: 320, names }));
  expect(texts.join("|")).not.toMatch(/\d…|…\d/);
  expect(texts.join(" ")).toMatch(/limits \S+ to \S+/);
  expect(texts.some((text) => /^mean of.*….*lot B$/.test(text))).toBe(true);
});

const dots = (figure) =>
  figure
    .all("g > g > g > g > circle")
    .map((dot) => ["cx", "cy"].map((name) => Number(dot.getAttribute(name))));
const labels = { names: { x: "Serum", y: "<Plasma>" }, units: "mg/dL" };
const study = simulateEiv({
  groups: 1,
  pairs: 50,
  meanTrue: 10,
  slope: 1.2,
  groupIntercept: -2,
  sigmaX: 0.1,
  sigmaY: 0.1,
  seed: 2,
}).data;

describe("with two slips", () => {
  const slipped = { x: study.x.with(3, 9999), y: study.y.with(8, study.y[8] + 2) };
  let fit;
  beforeAll(async () => (fit = await fitEiv(slipped, { ...quick, errors: { ratio: 1 } })));

  test("pairs have equal scales, units, and marks that leave the rest in view", async () => {
    const figure = await parse(plotPairs(fit, slipped, labels));
    expect(figure.texts).toEqual(
      expect.arrayContaining(["Serum (mg/dL)", "<Plasma> (mg/dL)", "identity"]),
    );
    expect(figure.texts.at(-1)).toMatch(
      /^Left out as wild: rows 3, 8, counting from 0. An arrowhead/,
    );
    const [across, up] = [0, 1].map((axis) => readAxis(figure, axis, ["9", "11"]));
    expectClose([across(300) - across(200)], [up(200) - up(300)], 1e-3);
    expect(dots(figure)).toHaveLength(48);
    expectClose(
      [across(dots(figure)[0][0]), up(dots(figure)[0][1])],
      [study.x[0], study.y[0]],
      1e-3,
    );
    const [cross] = figure.all(`g[stroke="${VERMILION}"] > path[transform]`);
    const [x, y] = cross.getAttribute("transform").match(/[\d.]+/g);
    expectClose([across(x), up(y)], [slipped.x[8], slipped.y[8]], 1e-3);
  });

  test.each([plotPairs, plotResiduals])("%p calls rows by the caller's numbers", async (plot) => {
    const rowNumbers = study.x.map((_, row) => 102 + row);
    const { texts } = await parse(plot(fit, slipped, { rowNumbers }));
    expect(texts).toEqual(expect.arrayContaining(["105", "110"]));
    expect(texts.at(-1)).toMatch(/^Left out as wild: rows 105, 110\./);
    await expect(plot(fit, slipped, { rowNumbers: [2] })).rejects.toThrow(/rowNumbers has 1/);
  });

  test("a caption is wrapped under the figure, whole and as text", async () => {
    const caption = `File: <a>&${"😀".repeat(60)}.csv\nSeed: 1`;
    const { texts } = await parse(plotPairs(fit, slipped, { caption, width: 320 }));
    expect(texts.slice(-4)).toEqual([
      "File:",
      `<a>&${"😀".repeat(45)}`,
      `${"😀".repeat(15)}.csv`,
      "Seed: 1",
    ]);
  });

  test("residuals are distances from the fitted line", async () => {
    const figure = await parse(
      plotResiduals(fit, slipped, { ...labels, against: "row", standardize: false }),
    );
    const [across, up] = [readAxis(figure, 0, ["10", "40"]), readAxis(figure, 1, ["0", "0.2"])];
    for (const [x, y] of dots(figure)) {
      const row = Math.round(across(x));
      const [{ bias }] = biasAt(fit, { reference: "x", levels: [study.x[row]] });
      expect(Math.abs(up(y) - (study.y[row] - study.x[row] - bias))).toBeLessThan(0.01);
    }
    expect(figure.texts).toEqual(
      expect.arrayContaining(["<Plasma> − fitted line (mg/dL)", "left out as wild"]),
    );
  });

  test("the bias at a decision level is that of biasAt", async () => {
    const options = { reference: "y", levels: [9, 20], allowed: 0.5 };
    const figure = await parse(plotBias(fit, { ...options, ...labels }));
    const [across, up] = [readAxis(figure, 0, ["10", "20"]), readAxis(figure, 1, ["0", "0.5"])];
    const drawn = dots(figure).flatMap(([x, y]) => [across(x), up(y)]);
    expectClose(
      drawn,
      biasAt(fit, options).flatMap(({ level, bias }) => [level, bias]),
      0,
      0.005,
    );
    expect(figure.texts).toEqual(
      expect.arrayContaining(["Serum − <Plasma> (mg/dL)", "beyond the data"]),
    );
    await expect(plotBias(fit, { ...options, levels: [-1], scale: "percent" })).rejects.toThrow(
      "one side of 0",
    );
  });
});

test("items of all groups share one scatter of their means, and Bland-Altman limits allow for them", async () => {
  const twice = (values) =>
    Array.from(values).flatMap((value, i) => [value, value + 0.1 * Math.sin(i * i)]);
  const item = Array.from({ length: 120 }, (_, i) => i >> 1);
  const given = {
    x: twice(data.x),
    y: twice(data.y).map((y, i) => y + 0.05 * Math.cos(i * i)),
    group: item.map((i) => data.group[i]),
    item,
  };
  const figure = await parse(plotPairs(await fitEiv(given, quick), given));
  expect([dots(figure).length, figure.all("g > rect[stroke]").length]).toEqual([60, 1]);
  expect(figure.texts).toEqual(expect.arrayContaining(["item means", "mean line"]));

  const options = { reference: "x", scale: "ratio" };
  const { bias, lowerLimit, upperLimit } = agreement(given, options);
  const [middle, low, high] = [bias, lowerLimit, upperLimit].map(({ estimate }) =>
    Number(estimate.toPrecision(4)),
  );
  expect((await parse(plotBlandAltman(given, options))).texts).toEqual(
    expect.arrayContaining([`bias ${middle}, limits ${low} to ${high}`, "y / x"]),
  );
});

test.each([
  [0.9, 1.3, ["0.9", "1", "1.1", "1.2", "1.3"]],
  [0.6, 3.5, ["0.7", "1", "1.5", "2", "3"]],
  [0.8, 1500, ["1", "3", "10", "30", "100", "300", "1000"]],
  [2e-41, 3e40, ["1e-32", "1e-16", "1e0", "1e16", "1e32"]],
])("a log axis from %d to %d is marked in the data's units", (low, high, texts) => {
  const ticks = ticksOf({ domain: [Math.log(low), Math.log(high)], log: true }, 5);
  expect([...ticks.values()]).toEqual(texts);
  expectClose([...ticks.keys()].map(Math.exp), texts.map(Number), 1e-12);
});

test("a fit saved by 0.1.0 is drawn in every way", async () => {
  const read = (name) => readFileSync(join(__dirname, "../fixtures/format-1", name));
  const [fit, given] = [loadFit(read("eiv.fit")), JSON.parse(read("data.json")).pairs];
  const pairs = fit.groupSummaries.reduce((sum, summary) => sum + summary.pairs, 0);
  for (const plot of [plotPairs, plotResiduals])
    expect(dots(await parse(plot(fit, given)))).toHaveLength(pairs);
  expect((await parse(plotBias(fit, { reference: "y" }))).texts).toContain("x − y");
});
