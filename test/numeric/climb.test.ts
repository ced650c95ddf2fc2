import { Climb } from "../../src/numeric/climb";
import { curvatureAt, differenced } from "../../src/numeric/curvature";
import { autoregressive, gammaTwo, independentNormals } from "../samplers/targets";

function rosenbrock([a, b], gradient) {
  gradient[0] = 2 * (1 - a) + 400 * a * (b - a * a);
  gradient[1] = -200 * (b - a * a);
  return -((1 - a) ** 2) - 100 * (b - a * a) ** 2;
}
const top = (objective, start, tolerance = 1e-14) =>
  new Climb(objective, Float64Array.from(start)).ascend(tolerance, 1000);

test("follows Rosenbrock's curved ridge to its top, with a gradient or with differences", () => {
  const climb = top(rosenbrock, [-1.2, 1]);
  for (const x of climb.position) expect(x).toBeCloseTo(1, 7);
  expect(climb.evaluations).toBeLessThan(80);
  const blind = differenced((x) => rosenbrock(x, []));
  for (const x of top(blind, [-1.2, 1]).position) expect(x).toBeCloseTo(1, 3);
});

test("finds a top that is far away, on scales from 1e-3 to 1e3", () => {
  const sds = [1e-3, 1e-1, 1, 1e1, 1e3];
  const means = sds.map((sd) => 1000 * sd);
  const { position } = top(independentNormals(sds, means).logDensityGradient, [0, 0, 0, 0, 0]);
  position.forEach((x, i) => expect((x - means[i]) / sds[i]).toBeCloseTo(0, 4));
});

test("backs away from NaN, and stays at a start that has no slope or no value", () => {
  expect(top(gammaTwo.logDensityGradient, [50]).position[0]).toBeCloseTo(1, 6);
  for (const start of [1, -1]) {
    const climb = new Climb(gammaTwo.logDensityGradient, Float64Array.of(start));
    expect([climb.step(), ...climb.position]).toEqual([false, start]);
  }
});

test("keeps each step within maxMove", () => {
  const climb = new Climb(independentNormals([1], [100]).logDensityGradient, Float64Array.of(0), 2);
  for (let steps = 1; steps <= 5; steps++) {
    climb.step();
    expect(climb.position[0]).toBeCloseTo(2 * steps, 12);
  }
});

test("the curvature of a normal is its precision", () => {
  const { logDensityGradient } = autoregressive([1, 10], 0.6);
  const curvature = curvatureAt(logDensityGradient, top(logDensityGradient, [1, 1]), 0.1);
  [1, -0.06, -0.06, 0.01].forEach((value, i) => expect(curvature[i]).toBeCloseTo(value / 0.64, 9));
});
