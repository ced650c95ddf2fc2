// One step from an exact draw must give an exact draw. The starts are independent, so the errors are
// known, and steps are far too bold for a fault in the weights or the stopping rule to hide.
import { createRng } from "../../src/random/rng";
import { createKernel, hmc, nuts, slice } from "../../src/samplers/index";
import { accepts, acceptsLog } from "../../src/samplers/metropolis";
import { sliceStep } from "../../src/samplers/slice-step";
import { independentNormals, targetOf, warmedUp } from "./targets";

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

test.each([nuts, hmc, slice])("%p reports the log density of each draw", (make) => {
  const position = Float64Array.of(0.5, 1);
  const context = { target: skewed, position, rng: createRng(1), warmup: 200 };
  const kernel = createKernel(make(), context);
  for (let i = 0; i < 300; i++) {
    kernel.step();
    expect(kernel.stats.logDensity).toBe(skewed.logDensity(position));
  }
});

test("nuts stops just where the U-turn rule, applied to a stored orbit, says", () => {
  const [sds, stepSize] = [[0.3, 1, 4], 0.2];
  const normal = independentNormals(sds);
  let visited = [];
  const target = targetOf(3, (x, gradient) => {
    visited.push([...x]);
    return normal.logDensityGradient(x, gradient);
  });
  const kick = (p, x, time) => p.map((value, i) => value - (time * x[i]) / sds[i] ** 2);
  const leap = ({ x, p }, time) => {
    const half = kick(p, x, time / 2);
    const moved = x.map((value, i) => value + time * half[i]);
    return { x: moved, p: kick(half, moved, time / 2) };
  };
  const turns = (points) => {
    const sum = sds.map((_, i) => points.reduce((total, { p }) => total + p[i], 0));
    const along = ({ p }) => p.reduce((total, value, i) => total + value * sum[i], 0);
    return along(points[0]) <= 0 || along(points.at(-1)) <= 0;
  };
  const stops = (points, half = points.length / 2) =>
    [points, points.slice(0, half + 1), points.slice(half - 1)].some(turns);

  const { kernel, position } = warmedUp(nuts({ metric: "unit", stepSize }), target, 20);
  kernel.step();
  for (let repeat = 0; repeat < 300; repeat++) {
    const x = [...position];
    visited = [];
    kernel.step();
    // Time is taken to run toward the first point visited, which gives away the momentum.
    const p = kick(
      x.map((value, i) => (visited[0][i] - value) / stepSize),
      x,
      -stepSize / 2,
    );
    let orbit = [{ x, p }];
    let steps = 0;
    doubling: do {
      const forward = Math.abs(leap(orbit.at(-1), stepSize).x[0] - visited[steps][0]) < 1e-9;
      const added = [];
      while (added.length < orbit.length) {
        added.push(
          leap(added.at(-1) ?? orbit.at(forward ? -1 : 0), forward ? stepSize : -stepSize),
        );
        steps++;
        for (let size = 2; added.length % size === 0; size *= 2) {
          if (stops(added.slice(-size))) break doubling;
        }
      }
      orbit = forward ? [...orbit, ...added] : [...added.reverse(), ...orbit];
    } while (!stops(orbit));
    expect(kernel.stats.leapfrogs).toBe(steps);
  }
});

test.each([0, 0.05, 0.6, 1, 3, Infinity, NaN])("Metropolis's test at a ratio of %d", (ratio) => {
  const rng = createRng(1);
  const expected = Math.min(ratio, 1) || 0;
  for (const isAccepted of [() => accepts(ratio, rng), () => acceptsLog(Math.log(ratio), rng)]) {
    const share = Array.from({ length: REPEATS }).filter(isAccepted).length / REPEATS;
    const error = Math.sqrt((expected * (1 - expected)) / REPEATS);
    expect(Math.abs(share - expected)).toBeLessThanOrEqual(4 * error);
  }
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

  // Uneven pieces, so that no symmetry hides a fault. The narrowest width runs out of steps.
  test.each([0.02, 0.8, 8])("moves as often one way as the other at a width of %d", (width) => {
    const rng = createRng(1);
    const cells = [0, 1, 2, 3, 4, 5, 8, 11, 12];
    const cellOf = (x) => cells.indexOf(Math.floor(4 * x));
    const logDensity = (x) => (cellOf(x) >= 0 ? 0 : -Infinity);
    const moves = cells.map(() => cells.map(() => 0));
    let stuck = 0;
    for (let i = 0; i < REPEATS; i++) {
      const start = (cells[rng.integer(cells.length)] + rng.uniform()) / 4;
      const end = sliceStep(logDensity, start, width, rng);
      moves[cellOf(start)][cellOf(end)]++;
      stuck += +(end === start);
    }
    const scores = moves.flatMap((row, i) =>
      row.map((count, j) => (count - moves[j][i]) / Math.sqrt(count + moves[j][i] || 1)),
    );
    expect(Math.max(...scores)).toBeLessThan(4);
    expect(stuck).toBe(0);
  });

  test("ends on a flat density, and on a single point", () => {
    let calls = 0;
    expect(sliceStep(() => 0 * calls++, 0, 1, createRng(1))).not.toBe(0);
    expect(sliceStep((x) => (calls++, x === 0 ? 0 : NaN), 0, 1, createRng(1))).toBe(0);
    expect(calls).toBeLessThan(300);
  });
});
