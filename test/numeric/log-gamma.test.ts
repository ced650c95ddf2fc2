import { logBeta, logGamma, logGamma1p, logGammaRatio } from "../../src/numeric/log-gamma";
import { expectClose, readFixture } from "../distributions/support";

const reference = readFixture("distributions-extreme");
const EULER = 0.5772156649015329;

test("logGamma matches mpmath, near its zeros too", () => {
  for (const [x, value] of reference.logGamma) expectClose(logGamma(x), value, 1e-14, 0, `at ${x}`);
  expect([0, Infinity, -1, NaN].map(logGamma)).toEqual([Infinity, Infinity, NaN, NaN]);
});

test("logBeta matches mpmath", () => {
  for (const [a, b, value] of reference.logBeta) expectClose(logBeta(a, b), value, 1e-14);
});

test("a tiny step is not rounded away", () => {
  expectClose(logGamma1p(1e-200), -EULER * 1e-200, 1e-15);
  expectClose(logGammaRatio(1, 1e-200), -EULER * 1e-200, 1e-14);
});
