import { fitEiv, simulateEiv } from "../../src/models/eiv";
import { plotBlandAltman, plotPairs, plotPriors, plotSlopes } from "../../src/plot";
import { BLUE, VERMILION } from "../../src/plot/colors";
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
  [{ errors: { x: 0.03, y: 0.03 }, transform: "log" }, ["slope", "slopeSd", "sigmaTrue"]],
])("a fit with %j is drawn", async (options, withPriors) => {
  const fit = await fitEiv(data, { ...quick, ...options });
  const priors = await parse(plotPriors(fit));
  const titles = priors.all("text[font-weight]").map((text) => text.textContent.split(",")[0]);
  expect(titles).toEqual(withPriors);

  const pairs = await parse(plotPairs(fit, data));
  expect(pairs.texts).toEqual(
    expect.arrayContaining(["group <b>&", options.transform ? "log x" : "x"]),
  );
  expect(pairs.all("g > g > g > g > circle")).toHaveLength(60);
  const slopes = await parse(plotSlopes({ "a&b": fit, groups: fit }, { groups: [7, "<b>&"] }));
  expect(slopes.texts.slice(0, 5)).toEqual(["a&b", "groups", "all groups", "7", "<b>&"]);

  await expect(plotPairs(fit, simulated)).rejects.toThrow('0 pairs in group "<b>&"');
  await expect(plotSlopes(fit, { groups: ["7"] })).rejects.toThrow('groups[0] is "7"');
  await expect(plotPriors(fit.draws)).rejects.toThrow("result of fitEiv");
});

test("the fitted line has the true slope, and least squares half of it", async () => {
  const design = { groups: 1, pairs: 200_000, slope: 2, sigmaX: 1, sigmaY: 1, seed: 1 };
  const { x, y } = simulateEiv(design).data;
  const fit = await fitEiv({ x, y }, { ...quick, errors: { x: 1, y: 1 } });
  const figure = await parse(plotPairs(fit, { x, y }));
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
  await expect(plotBlandAltman({ x, y: [1] })).rejects.toThrow("x has 4 values, but y has 1");
});
