// A user's strict TypeScript, without Node's types or the optional peers. Also compiled as CommonJS.
import { type Chains, defineModel, fitEiv, rhat, sample, simulateEiv, weibull } from "ergodic";
import { readTable } from "ergodic/io";
import type { stackImages } from "ergodic/ndarray";
import type { plotTraces } from "ergodic/plot";

export type Edges = [typeof stackImages, typeof plotTraces];

/** Never called: each family's types follow from its definition. */
export function families(): void {
  const shape: number = weibull({ shape: 2, scale: 1 }).parameters.shape;
  // @ts-expect-error It has no default scale.
  weibull({ shape });
  defineModel((m) => {
    const rank: 1 = m.variable("a", weibull({ shape, scale: 1 }), { size: 3 }).rank;
    m.negativeBinomial("k", {
      logMean: m.laplace("b", { scale: rank }),
      shape,
      lower: 1,
      observed: 2,
    });
    // @ts-expect-error It needs a mean, or its logarithm.
    m.negativeBinomial("j", { shape, observed: 2 });
    const L = m.lkjCholesky("L", { size: 2, concentration: 2 });
    const kinds = m.generate.categorical("kinds", { logits: m.add(1, L.sum({ axis: 1 }), L) });
    const gaps = m.normal("x", { mean: 0, sd: 1, observed: [1.2, null] });
    const ranks: [1, 1, 0] = [kinds.rank, gaps.rank, L.mean().rank];
    // @ts-expect-error It needs cutpoints.
    m.orderedProbit("r", { predictor: ranks, observed: [true, false, true] });
    // @ts-expect-error It has no rate.
    m.logProbability.weibull({ shape, rate: 1 });
  });
}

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
