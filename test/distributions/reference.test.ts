import { fromDescription } from "../../src/distributions/from-description";
import { expectClose, readFixture } from "./support";

function expectMatch(family, { params, points, quantiles }, tolerance) {
  const d = fromDescription({ family, parameters: params });
  const label = `${family}(${JSON.stringify(params)})`;
  for (const { x, ...expected } of points) {
    for (const [name, value] of Object.entries(expected)) {
      const floor = name === "logpdf" ? 1e-12 : 1e-300;
      expectClose(d[name](x), value, tolerance, floor, `${label}.${name}(${x})`);
    }
    expectClose(d.pdf(x), Math.exp(expected.logpdf), 1e3 * tolerance, 1e-300, `${label}.pdf(${x})`);
  }
  for (const { p, x } of quantiles) {
    expectClose(d.quantile(p), x, tolerance, 1e-300, `${label}.quantile(${p})`);
  }
}

describe("against mpmath", () => {
  const reference = readFixture("distributions");
  test.each([
    ["normal", 1e-12],
    ["halfNormal", 1e-12],
    ["cauchy", 1e-12],
    ["halfCauchy", 1e-12],
    ["uniform", 1e-12],
    ["studentT", 1e-12],
    ["gamma", 1e-11],
  ])("%s", (family, tolerance) => {
    expect(reference[family].length).toBeGreaterThan(3);
    for (const entry of reference[family]) expectMatch(family, entry, tolerance);
  });
});
