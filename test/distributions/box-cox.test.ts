import { boxCox, boxCoxLogJacobian, inverseBoxCox } from "../../src/distributions/index";
import { InputError } from "../../src/input/errors";
import { expectClose, readFixture } from "./support";

test.each(readFixture("distributions").boxCox)("lambda = $lambda matches mpmath", (entry) => {
  const { lambda, forward, inverse, outsideDomain } = entry;
  for (const { y, z, logJacobian } of forward) {
    expectClose(boxCox(y, lambda), z, 1e-12);
    expectClose(boxCoxLogJacobian(y, lambda), logJacobian, 1e-12);
  }
  for (const { z, y, condition } of inverse) {
    expectClose(inverseBoxCox(z, lambda), y, 1e-14 * Math.max(1, condition));
  }
  for (const y of outsideDomain.y) {
    expect(() => boxCox(y, lambda)).toThrow(InputError);
    expect(() => boxCoxLogJacobian(y, lambda)).toThrow(String(y));
  }
  for (const z of outsideDomain.z) expect(() => inverseBoxCox(z, lambda)).toThrow(InputError);
});

test("the transform is smooth through lambda = 0", () => {
  for (const lambda of [1e-9, -1e-9, 1e-100, 5e-324, -0]) {
    const z = Math.log(7) * (1 + (lambda * Math.log(7)) / 2);
    expectClose(boxCox(7, lambda), z, 1e-15);
    expectClose(inverseBoxCox(z, lambda), 7, 1e-15);
  }
});

test("the edges give their limits, and NaN passes through", () => {
  expect([0.5, 0, -1].map((lambda) => boxCox(0, lambda))).toEqual([-2, -Infinity, -Infinity]);
  expect([inverseBoxCox(-2, 0.5), inverseBoxCox(1, -1), boxCoxLogJacobian(0, 1)]).toEqual([
    0,
    Infinity,
    0,
  ]);
  for (const f of [boxCox, inverseBoxCox, boxCoxLogJacobian]) {
    expect(f(NaN, 1)).toBeNaN();
    expect(() => f(null, 1)).toThrow(InputError);
    expect(() => f(1)).toThrow("lambda must be a finite number, but is undefined");
  }
});
