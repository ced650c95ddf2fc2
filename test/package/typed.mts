// A user's strict TypeScript, without Node's types or the optional peers. Also compiled as CommonJS.
import { type Chains, defineModel, fitEiv, rhat, sample, simulateEiv } from "ergodic";
import { readTable } from "ergodic/io";
import type { stackImages } from "ergodic/ndarray";
import type { plotTraces } from "ergodic/plot";

export type Edges = [typeof stackImages, typeof plotTraces];

async function main(): Promise<void> {
  const slope: Chains = (await fitEiv(simulateEiv({ seed: 1 }).data, { seed: 1 })).draws.slope;
  const y: Float64Array = readTable("y\n28\n8\n-3\n").numbers("y");
  const model = defineModel((m) => {
    const mu = m.normal("mu", { mean: 0, sd: 5 });
    const theta = m.normal("z", { mean: 0, sd: 1, size: 3 }).mul(4).add(mu);
    m.normal("y", { mean: theta, sd: 10, observed: y });
    return { mu, theta };
  });
  const { draws } = await sample(model, { seed: 1 });
  const all: Chains[] = [slope, draws.mu, draws.theta[0]];
  // @ts-expect-error The model returns no such key.
  void draws.sigma;
  if (!all.every((chains) => rhat(chains) < 1.01)) throw new Error("the chains did not mix");
}

void main();
