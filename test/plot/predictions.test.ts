import { plotBand, plotPredictive } from "../../src/plot";
import { parse, readAxis } from "./support";

/** Draws that are evenly spread from `from` to `to`. */
const even = (from, to) => [
  Float64Array.from({ length: 101 }, (_, i) => from + ((to - from) * i) / 100),
];
const pointsOf = (path) =>
  [...path.getAttribute("d").matchAll(/(-?[\d.]+),(-?[\d.]+)/g)].map((match) => match.slice(1));
const near = (values) => values.map((value) => expect.closeTo(value, 1));

test("a band has the quantiles of each x, in order of x", async () => {
  const figure = await parse(
    plotBand([10, 0], [even(0, 100), even(40, 60)], {
      probability: 0.8,
      observed: [NaN, 55],
      yLabel: "<b>&",
    }),
  );
  const [x, y] = [readAxis(figure, 0, ["0", "10"]), readAxis(figure, 1, ["20", "80"])];
  const heights = (path) => pointsOf(path).map(([, pixel]) => y(pixel));
  const [outer, inner] = figure.all('g[fill-opacity="0.18"] path');
  expect(heights(outer)).toEqual(near([58, 90, 10, 42]));
  expect(heights(inner)).toEqual(near([55, 75, 25, 45]));
  expect(heights(figure.all('g[stroke-width="1.8"] path')[0])).toEqual(near([50, 50]));
  const dots = figure.all("g > g > g[fill] > circle");
  expect(dots.map((dot) => [x(dot.getAttribute("cx")), y(dot.getAttribute("cy"))])).toEqual([
    near([0, 55]),
  ]);
  expect(figure.texts).toContain("<b>&");
});

test("named curves have a legend, and one x has an interval", async () => {
  const { texts, all } = await parse(plotBand([1], { "a<": [even(0, 1)], b: [even(1, 2)] }));
  expect(texts).toEqual(expect.arrayContaining(["a<", "b"]));
  expect(all('g[stroke-width="3.5"] line')).toHaveLength(2);
});

const curveOf = (figure, xTicks) => {
  const [x, y] = [readAxis(figure, 0, xTicks), readAxis(figure, 1, ["0", "1"])];
  const points = pointsOf(figure.all('g[stroke-width="2.2"] path')[0]).map(([a, b]) => [
    x(a),
    y(b),
  ]);
  return (at) => points.findLast(([own]) => own <= at)[1];
};

test("censored data are drawn as Kaplan and Meier's estimate, from either side", async () => {
  const [times, flags] = [
    [1, 2, 3, 3, 5, NaN],
    [0, 1, 0, 1, 0, null],
  ];
  const predicted = times.map(() => even(0, 6));
  const survival = curveOf(
    await parse(plotPredictive(times, predicted, { censored: { above: flags } })),
    ["2", "4"],
  );
  expect([1.5, 2.5, 4].map(survival)).toEqual(
    [0.8, 0.8, 0.8 * (2 / 3)].map((p) => expect.closeTo(p, 2)),
  );
  const cdf = curveOf(
    await parse(
      plotPredictive(
        times.map((t) => 6 - t),
        predicted,
        { censored: { below: flags } },
      ),
    ),
    ["2", "4"],
  );
  expect([4.5, 3.5, 2].map(cdf)).toEqual(
    [0.8, 0.8, 0.8 * (2 / 3)].map((p) => expect.closeTo(p, 2)),
  );
});

test("counts are bars, a heap of zeros is a distribution function, and the rest are densities", async () => {
  const counts = await parse(
    plotPredictive(
      [0, 0, 0, 2],
      [0, 1, 1, 2].map((k) => even(k, k)),
    ),
  );
  const y = readAxis(counts, 1, ["0", "3"]);
  expect(counts.all('g[fill="#cccccc"] rect').map((bar) => y(bar.getAttribute("y")))).toEqual(
    near([3, 0, 1]),
  );
  expect(counts.all('g[fill="#0072b2"] circle').map((dot) => y(dot.getAttribute("cy")))).toEqual(
    near([1, 2, 1]),
  );
  const draw = (values) =>
    parse(
      plotPredictive(
        values,
        values.map((_, i) => even(i, i + 1)),
      ),
    );
  expect(curveOf(await draw([0, 0, 0, 1.5, 4.5]), ["1", "4"])(1)).toBeCloseTo(0.6, 2);
  expect((await draw([0.1, 0.4, 1.2, 1.5, 4.5])).texts).toContain("density");
});

test.each([
  [() => plotBand([1, 2], [even(0, 1)]), "draws has 1 elements, but x has 2"],
  [() => plotBand([1], even(0, 1)), "draws must be the draws of one vector"],
  [() => plotBand([NaN], [even(0, 1)]), "x[0] must be a finite number"],
  [() => plotBand([1], [even(0, 1)], { observed: [1, 2] }), "observed has 2 values, but x has 1"],
  [() => plotPredictive([1], { y: [even(0, 1)] }), "such as predicted.y"],
  [() => plotPredictive([NaN], [even(0, 1)]), "no values that are not missing"],
  [
    () => plotPredictive([1], [even(0, 1)], { censored: { above: [2] } }),
    "censored.above[0] must be true or false",
  ],
])("mistake %# is named", (call, message) => expect(call()).rejects.toThrow(message));

test("heavy tails are smoothed alike, however far the farthest value lies", async () => {
  const cauchy = Array.from({ length: 999 }, (_, i) => Math.tan(Math.PI * ((i + 1) / 1000 - 0.5)));
  const figure = await parse(
    plotPredictive(
      cauchy.with(0, -5000),
      cauchy.map((value) => even(value, value)),
    ),
  );
  const [own, simulated] = ['g[stroke-width="2.2"] path', 'g[stroke-opacity="0.22"] path'].map(
    (selector) => pointsOf(figure.all(selector)[0]),
  );
  expect(own).toEqual(simulated);
  expect(figure.texts.join(" ")).toContain("from -5000 to 318");
});
