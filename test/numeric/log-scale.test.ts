import * as logScale from "../../src/numeric/log-scale";
import { expectClose } from "../distributions/support";

// Where the plain formula fails, the leading terms of a series are exact to rounding.
test.each([
  ["log1pExp", [1000], 1000],
  ["log1pExp", [-50], Math.exp(-50)],
  ["log1mExp", [-1e-20], Math.log(1e-20)],
  ["log1mExp", [-50], -Math.exp(-50)],
  ["log1pMinusX", [1e-9], -0.5e-18 + 1e-27 / 3],
  ["log1pMinusX", [-0.49], Math.log(0.51) + 0.49],
  ["logQuotient", [1e-300, 1e300], -600 * Math.LN10],
  ["logProduct", [1e300, 1e300], 600 * Math.LN10],
  ["log1pSquare", [-1e300, 1e-300], 1200 * Math.LN10],
  ["logit", [0.5 + 2 ** -50], 2 ** -48],
  ["logistic", [-700], Math.exp(-700)],
])("%s(%j)", (name, args, expected) => {
  expectClose(logScale[name](...args), expected, 2e-15, 0);
});
