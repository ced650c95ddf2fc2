// A user's tests, which need no settings.
const {
  defineModel,
  fitEiv,
  fitStm,
  lattice,
  sample,
  simulateEiv,
  simulateStm,
} = require("ergodic");

const options = { seed: 1, chains: 2, warmup: 100, draws: 100, onWarning() {} };
const pairs = simulateEiv({ groups: 3, pairs: 30, seed: 1 }).data;
const images = simulateStm({ space: lattice({ shape: [3, 3] }), subjects: 24, seed: 1 }).data;
const model = defineModel((m) => ({ mu: m.normal("mu", { mean: 0, sd: 1 }) }));
const studies = {
  fitEiv: async (more) => (await fitEiv(pairs, { ...options, ...more })).draws.slope,
  fitStm: async (more) => (await fitStm(images, { ...options, ...more })).draws.nu.age,
  sample: async (more) => (await sample(model, { ...options, ...more })).draws.mu,
};

test.each(Object.keys(studies))("%s gives the same draws on workers as without", async (name) => {
  // Workers that were asked for and cannot start are an error.
  const [apart, here] = [await studies[name]({ workers: 2 }), await studies[name]({ workers: 0 })];
  expect(apart.map((chain) => [...chain])).toEqual(here.map((chain) => [...chain]));
  expect(new Set(here[0]).size).toBeGreaterThan(20);
});

test("a fit without a seed can be cancelled by a timer", async () => {
  const controller = new AbortController();
  setTimeout(() => controller.abort("enough"), 50);
  const endless = fitEiv(pairs, { warmup: 1e9, workers: 0, signal: controller.signal });
  await expect(endless).rejects.toBe("enough");
});

test("a fit does not look Math up through the sandbox, which is slow", async () => {
  const real = Object.getOwnPropertyDescriptor(globalThis, "Math");
  let lookups = 0;
  Object.defineProperty(globalThis, "Math", {
    get: () => (lookups++, real.value),
    configurable: true,
  });
  await studies.fitEiv({ workers: 0 });
  Object.defineProperty(globalThis, "Math", real);
  expect(lookups).toBeLessThan(100);
});

test("a plot says which flag it needs", async () => {
  const { plotTraces } = require("ergodic/plot");
  await expect(plotTraces(await studies.sample())).rejects.toThrow(/experimental-vm-modules/);
});
