// One step from an exact draw must give an exact draw. The starts are independent, so the errors are
// known, and steps are far too bold for a fault in the weights or the stopping rule to hide.
import { createRng } from "../../src/random/rng";
import { hmc, nuts, slice } from "../../src/samplers/index";
import { sliceStep } from "../../src/samplers/slice-step";
import { targetOf, warmedUp } from "./targets";

const REPEATS = 40_000;

/** x[0] is the log of an exponential draw, and x[1] is normal about 3 x[0]. */
const skewed = targetOf(2, (x, gradient) => {
  const residual = x[1] - 3 * x[0];
  gradient[0] = 1 - Math.exp(x[0]) + 3 * residual;
  gradient[1] = -residual;
  return x[0] - Math.exp(x[0]) - 0.5 * residual * residual;
});

test.each([
  ["nuts", nuts({ metric: "unit", stepSize: 0.5 }), 0],
  ["nuts, cut short", nuts({ metric: "unit", stepSize: 0.55, maxDepth: 2 }), 0],
  ["nuts with a dense metric", nuts({ metric: "dense", targetAcceptance: 0.6 }), 200],
  ["hmc", hmc({ metric: "unit", stepSize: 0.5, pathLength: 3 }), 0],
  ["slice along learnt directions", slice(), 200],
])("a step of %s keeps the target", (_, sampler, warmup) => {
  const { kernel, position, rng } = warmedUp(sampler, skewed, warmup);
  let [exponential, lowerTail, squares, moved] = [0, 0, 0, 0];
  for (let i = 0; i < REPEATS; i++) {
    const start = Math.log(rng.exponential());
    position.set([start, 3 * start + rng.normal()]);
    kernel.refresh();
    kernel.step();
    exponential += Math.exp(position[0]) - 1;
    lowerTail += +(position[0] < Math.log(-Math.log(0.9))) - 0.1;
    squares += (position[1] - 3 * position[0]) ** 2 - 1;
    moved += +(position[0] !== start);
  }
  const z = (sum, sd) => Math.abs(sum) / sd / Math.sqrt(REPEATS);
  expect(Math.max(z(exponential, 1), z(lowerTail, 0.3), z(squares, Math.SQRT2))).toBeLessThan(4);
  expect(moved).toBeGreaterThan(REPEATS / 3);
});

describe("sliceStep", () => {
  test.each([0.01, 1, 100])("keeps a truncated exponential at a width of %d", (width) => {
    const rng = createRng(1);
    const mass = 1 - Math.exp(-3);
    let [sum, last] = [0, NaN];
    const logDensity = (x) => -(last = x);
    for (let i = 0; i < REPEATS; i++) {
      const x = sliceStep(logDensity, -Math.log(1 - mass * rng.uniform()), width, rng, 0, 3);
      sum += x === last ? (1 - Math.exp(-x)) / mass - 0.5 : NaN;
    }
    expect(Math.abs(sum) / Math.sqrt(REPEATS / 12)).toBeLessThan(4);
  });

  test("ends on a flat density, and on a single point", () => {
    let calls = 0;
    expect(sliceStep(() => 0 * calls++, 0, 1, createRng(1))).not.toBe(0);
    expect(sliceStep((x) => (calls++, x === 0 ? 0 : NaN), 0, 1, createRng(1))).toBe(0);
    expect(calls).toBeLessThan(300);
  });
});
