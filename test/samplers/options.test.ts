import { InputError } from "../../src/input/errors";
import { createRng } from "../../src/random/rng";
import { createKernel, gibbs, hmc, nuts, slice } from "../../src/samplers/index";
import { readSampler } from "../../src/samplers/sampler";
import { independentNormals } from "./targets";

const target = independentNormals([1, 1]);
const build = (sampler, changes = {}) =>
  createKernel(sampler, {
    target,
    position: new Float64Array(2),
    rng: createRng(1),
    warmup: 10,
    ...changes,
  });

test("built-in samplers are plain data, and read back as themselves", () => {
  const blocks = [{ coordinates: Int32Array.of(1), sampler: hmc({ pathLength: 2 }) }];
  for (const sampler of [nuts(), hmc(), slice({ lower: Float64Array.of(0, 1) }), gibbs(blocks)]) {
    expect(readSampler("sampler", JSON.parse(JSON.stringify(sampler)))).toEqual(sampler);
  }
});

test("slice takes views, and copies what it is given", () => {
  const data = [5, 0, -Infinity];
  const sampler = slice({ lower: { data, shape: [2], stride: [-2], offset: 2 } });
  data[0] = 6;
  expect(sampler.options.lower).toEqual([-Infinity, 5]);
});

test.each([
  [() => nuts({ adaptDelta: 0.9 }), /unknown key "adaptDelta"/],
  [() => nuts({ targetAcceptance: 1 }), /targetAcceptance must be less than 1/],
  [() => nuts({ maxDepth: 50 }), /maxDepth must be at most 20, but is 50/],
  [() => nuts({ metric: "full" }), /metric must be .* but is "full"/],
  [() => hmc({ stepSize: 0 }), /stepSize must be greater than 0/],
  [() => hmc({ maxDepth: 3 }), /unknown key "maxDepth"/],
  [() => slice({ width: [1, -1] }), /width\[1\] must be greater than 0, but is -1/],
  [() => slice({ upper: [1, NaN] }), /upper\[1\] must be a number/],
  [() => gibbs([]), /one array of blocks/],
  [() => gibbs({ sampler: nuts() }), /one array of blocks/],
  [() => gibbs([{ coordinates: [0] }]), /blocks\[0\] must have either a draw or a sampler/],
  [() => gibbs([{ coordinates: [0.5], sampler: nuts() }]), /coordinates\[0\] must be a whole/],
  [() => gibbs([{ sampler: nuts }]), /blocks\[0\].sampler must be the result of nuts\(\)/],
  [() => build("nuts"), /sampler must be .* but is "nuts"/],
  [() => build(slice({ lower: [0, 0, 0] })), /lower has 3 values, but slice has 2/],
  [() => build(slice({ lower: 1, upper: [2, 1] })), /at index 1 they are 1 and 1/],
  [() => build(slice({ lower: 1 })).step(), /x\[0\] is 0, outside slice's limits/],
  [() => build(nuts(), { position: [0, 0] }), /position must be a Float64Array of length 2/],
  [() => build(nuts(), { position: Float64Array.of(0, NaN) }), /position\[1\] must be finite/],
  [() => build(nuts(), { rng: () => 0.5 }), /rng must come from createRng/],
  [() => build(nuts(), { warmup: undefined }), /warmup must be a whole number/],
  [() => build(nuts(), { seed: 1 }), /unknown key "seed"/],
  [() => build(nuts(), { target: { ...target, dimension: 0 } }), /dimension must be at least 1/],
  [() => build(nuts(), { target: { ...target, names: ["a"] } }), /names must have length 2/],
  [
    () => build(hmc(), { target: { ...target, logDensityGradient: undefined } }),
    /hmc\(\) needs the target's gradient/,
  ],
  [
    () =>
      build(nuts({ metric: "dense" }), {
        target: independentNormals(Array(1001).fill(1)),
        position: new Float64Array(1001),
      }),
    /at most 1000 dimensions/,
  ],
  [() => build({ createKernel: () => ({}) }), /step .* must be a function/],
  [() => build({ createKernel: () => ({ step() {}, save() {} }) }), /both save and restore/],
  [
    () => build({ createKernel: ({ position }) => ({ step: () => position.fill(NaN) }) }).step(),
    /moved x\[0\] to NaN/,
  ],
])("bad input is refused: %#", (attempt, message) => {
  expect(attempt).toThrow(InputError);
  expect(attempt).toThrow(message);
});

test("a target may be an object of a class, and may add to the gradient buffer", () => {
  class Normal {
    dimension = 2;
    mean = 100;
    logDensity(x) {
      return this.logDensityGradient(x, []);
    }
    logDensityGradient(x, gradient) {
      x.forEach((value, i) => (gradient[i] += this.mean - value));
      return -0.5 * ((x[0] - this.mean) ** 2 + (x[1] - this.mean) ** 2);
    }
  }
  const position = new Float64Array(2);
  const kernel = build(nuts(), { target: new Normal(), position, warmup: 50 });
  for (let i = 0; i < 50; i++) kernel.step();
  expect(Math.abs(position[0] - 100)).toBeLessThan(5);
});
