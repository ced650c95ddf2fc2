import { approximate, defineDensity, findMode, nuts, real, sample } from "../../src";

/** The most calls of a density between two turns of the event loop, on a clock where each takes 5 ms. */
async function mostCalls(size, hasGradient, use) {
  let [calls, now, most] = [0, 0, 0];
  const clock = jest.spyOn(performance, "now").mockImplementation(() => now);
  const channel = jest.spyOn(globalThis, "MessageChannel").mockImplementation(() => {
    calls = 0;
    const port1 = { close() {} };
    return { port1, port2: { postMessage: () => queueMicrotask(() => port1.onmessage()) } };
  });
  const density = defineDensity({
    parameters: { x: real({ size }) },
    logDensity({ x }) {
      [now, most] = [now + 5, Math.max(most, ++calls)];
      return x.reduce((sum, value) => sum - (value * value) / 2, 0);
    },
    gradient: hasGradient ? ({ x }) => ({ x: x.map((value) => -value) }) : undefined,
  });
  try {
    await use(density, { seed: 1, onWarning() {} });
  } finally {
    [clock, channel].forEach((spy) => spy.mockRestore());
  }
  return most;
}

test.each([false, true])(
  "a search for a mode yields within a few calls, with a gradient: %s",
  async (hasGradient) => {
    const few = { starts: 1, proposals: 100, draws: 10 };
    expect(
      await mostCalls(30, hasGradient, (density, options) =>
        approximate(density, { ...options, ...few }),
      ),
    ).toBeLessThan(15);
    expect(
      await mostCalls(30, hasGradient, (density, options) => findMode(density, options)),
    ).toBeLessThan(15);
  },
);

test("a chain yields while it is checked, and while it looks for a better start", async () => {
  const run = (density, options) =>
    sample(density, { ...options, chains: 1, warmup: 200, draws: 5, workers: 0 });
  // An iteration of the slice sampler takes about six calls a coordinate.
  expect(await mostCalls(5, false, run)).toBeLessThan(80);
  expect(
    await mostCalls(200, true, (density, options) =>
      run(density, { ...options, sampler: nuts({ maxDepth: 4 }) }),
    ),
  ).toBeLessThan(60);
});
