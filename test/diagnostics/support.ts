import { createRng } from "../../src/random/rng";

/** Stationary AR(1) chains with unit variance. */
export function autoregressive(seed, { chains = 4, draws = 1000, correlation = 0 } = {}) {
  const rng = createRng(seed);
  const noise = Math.sqrt(1 - correlation ** 2);
  return Array.from({ length: chains }, () => {
    const chain = new Float64Array(draws);
    for (let i = 0, x = rng.normal(); i < draws; i++) {
      chain[i] = x = correlation * x + noise * rng.normal();
    }
    return chain;
  });
}

/** Compares numbers, or lists of them, to a relative tolerance. R's NA is NaN. */
export function expectClose(actual, expected, tolerance = 1e-9, floor = 0) {
  if (Array.isArray(expected)) {
    expect(actual.length).toBe(expected.length);
    expected.forEach((value, i) => expectClose(actual[i], value, tolerance, floor));
    return;
  }
  const wanted = expected === null ? NaN : Number(expected);
  const isClose = Math.abs(actual - wanted) <= tolerance * Math.abs(wanted) + floor;
  if (!isClose || !Number.isFinite(wanted)) expect(actual).toBe(wanted);
}
