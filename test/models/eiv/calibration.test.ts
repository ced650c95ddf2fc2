import { gamma, halfCauchy, normal } from "../../../src/distributions";
import { simulateEiv } from "../../../src/models/eiv";
import { createRng } from "../../../src/random/rng";
import { fit } from "./support";

const [STUDIES, BINS, THIN] = [200, 8, 5];
const pairs = [1, 5, 30];

test("the paper's model gives uniform ranks to the values that made the data", async () => {
  const rng = createRng(1);
  const scales = () => pairs.map(() => halfCauchy({ scale: 0.2 }).sample(rng));
  const counts = new Map();
  for (let seed = 0; seed < STUDIES; seed++) {
    const { data, truth } = simulateEiv({
      pairs,
      slope: normal({ mean: 0, sd: 2 }).sample(rng),
      slopeSd: halfCauchy({ scale: 1 }).sample(rng),
      ...{ sigmaTrue: scales(), sigmaX: scales(), sigmaY: scales() },
      seed,
    });
    const length = (2 * BINS - 1) * THIN;
    const { draws } = await fit(data, {
      preset: "paper",
      chains: 1,
      warmup: 100,
      draws: length,
      seed,
    });
    const count = (name, [chain], value) => {
      const rank = chain.filter((draw, i) => i % THIN === 0 && draw < value).length;
      if (!counts.has(name)) counts.set(name, new Array(BINS).fill(0));
      counts.get(name)[rank >> 1]++;
    };
    for (const name of ["slope", "slopeSd"]) count(name, draws[name], truth[name]);
    for (const name of ["groupSlope", "sigmaX", "sigmaY", "sigmaTrue", "correlation"]) {
      pairs.forEach((_, g) => count(`${name}[${g}]`, draws[name][g], truth[name][g]));
    }
  }
  const limit = gamma({ shape: (BINS - 1) / 2, rate: 0.5 }).quantile(1 - 0.01 / counts.size);
  const chiSquare = (bins) => bins.reduce((sum, n) => sum + (n * n * BINS) / STUDIES, -STUDIES);
  expect(counts.size).toBe(17);
  expect([...counts].filter(([, bins]) => chiSquare(bins) > limit)).toEqual([]);
});
