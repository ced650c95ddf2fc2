import { digamma } from "../../src/numeric/digamma";
import { expectClose, readFixture } from "../distributions/support";

test("digamma matches mpmath", () => {
  for (const [x, value] of readFixture("distributions-extreme").digamma) {
    expectClose(digamma(x), value, 1e-14, 2e-15, `at ${x}`);
  }
  expect([0, Infinity, -1, NaN].map(digamma)).toEqual([-Infinity, Infinity, NaN, NaN]);
});
