import { hpd, mapDraws, quantiles } from "../../src";

const chains = (...rows) => rows.map((row) => Float64Array.from(row));
const [a, b] = [chains([1, 2], [3, 4]), chains([10, 20], [30, 50])];

test("a function of draws keeps each in its chain and its place", () => {
  expect(mapDraws({ a, b }, ({ a, b }) => b - a)).toEqual(chains([9, 18], [27, 46]));
  expect(mapDraws(a, (x) => x > 2)).toEqual(chains([0, 0], [1, 1]));
  expect(
    mapDraws({ m: [[a, b]] }, ({ m }) => ({ swapped: m[0].reverse(), sum: m[0][0] + m[0][1] })),
  ).toEqual({
    swapped: [b, a],
    sum: chains([11, 22], [33, 54]),
  });
});

test.each([
  [
    () => mapDraws({ a, b: [b[0]] }, () => 0),
    "b has 1 chains of 2 draws, but a has 2 chains of 2 draws",
  ],
  [
    () => mapDraws({ a }, ({ c }) => c),
    "the result of mapDraws's function must be a number, but is undefined",
  ],
  [() => mapDraws(a, (x) => (x > 1 ? [x] : [x, x])), "an array of length 2 at every draw"],
  [() => mapDraws(a, async (x) => x), "but is a promise"],
  [() => mapDraws({}, () => 0), "holds no draws"],
  [() => mapDraws(a, 1), "must be a function"],
])("mistake %# is named", (call, message) => expect(call).toThrow(message));

test("quantiles and hpd take one plain array, and leave it as it was", () => {
  const draws = Float64Array.of(9, 1, 3, 2);
  for (const given of [draws, [...draws], { data: draws, shape: [4], stride: [1], offset: 0 }]) {
    expect(quantiles(given, [0.5])).toEqual([2.5]);
    expect(hpd(given, 0.5)).toEqual([1, 3]);
  }
  expect([...draws]).toEqual([9, 1, 3, 2]);
});

test("a view of stdlib's kind is told what to change", () => {
  const view = { data: [1, 2, 3, 4], shape: [2, 2], strides: [2, 1], offset: 0, length: 4 };
  for (const call of [
    () => quantiles(view, [0.5]),
    () => mapDraws(view, Number),
    () => quantiles(a, view),
  ])
    expect(call).toThrow("stride: x.strides");
});
