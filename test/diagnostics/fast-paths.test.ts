import fc from "fast-check";
import { essMean } from "../../src/diagnostics";
import {
  fourLaggedPairs,
  laggedSum,
  laggedSumsByFft,
  laggedSumsByJumps,
} from "../../src/diagnostics/lagged-sums";
import { argsort } from "../../src/numeric/argsort";
import { autoregressive, expectClose } from "./support";

test("argsort agrees with the built-in sort, at any scale and with ties", () => {
  const value = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.integer({ min: -2, max: 2 }),
    fc.nat(1000).map((i) => 1 + i * Number.EPSILON),
  );
  const property = fc.property(fc.array(value, { maxLength: 300, size: "max" }), (list) => {
    const values = Float64Array.from(list);
    const order = argsort(values);
    expect(new Set(order).size).toBe(list.length);
    const plain = (numbers) => Array.from(numbers, (x) => x + 0);
    expect(plain(Array.from(order, (i) => values[i]))).toEqual(plain(values.toSorted()));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("every way to the lagged sums agrees with their definition", () => {
  const sizes = [fc.nat(), fc.integer({ min: 1, max: 5 }), fc.integer({ min: 2, max: 70 })];
  const property = fc.property(...sizes, (seed, count, length) => {
    const [smooth] = autoregressive(seed, { chains: 1, draws: count * length, correlation: 0.9 });
    const [series, halves] = [smooth.map(Math.round), { count, length }];
    const expected = Array.from({ length: length + 8 }, (_, lag) =>
      series.reduce(
        (sum, x, i) => ((i % length) + lag < length ? sum + x * series[i + lag] : sum),
        0,
      ),
    );
    const check = (sums) => expectClose(sums.slice(0, length), expected.slice(0, length), 0, 1e-9);
    check(laggedSumsByFft(series, halves));
    check(laggedSumsByJumps(series, halves));
    check(expected.map((_, lag) => laggedSum(series, halves, lag)));
    const lag = seed % length;
    const pairs = [0, 2, 4, 6].map((more) => expected[lag + more] + expected[lag + more + 1]);
    expectClose(fourLaggedPairs(series, halves, lag), pairs, 0, 1e-9);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each([-0.5, 0, 0.9, 0.98])("the ESS of AR(1) at %p is n (1 - r) / (1 + r)", (correlation) => {
  const chains = autoregressive(1, { draws: 50_000, correlation });
  expectClose(essMean(chains), (200_000 * (1 - correlation)) / (1 + correlation), 0.2);
});
