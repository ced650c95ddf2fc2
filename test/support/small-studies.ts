import { defineModel, fitEiv, fitStm, lattice, sample, simulateEiv, simulateStm } from "../../src";

/** One small, simulated problem for each fitting function. */
export const smallStudies = {
  fitEiv: { fit: fitEiv, data: simulateEiv({ groups: 3, pairs: 20, seed: 1 }).data },
  fitStm: {
    fit: fitStm,
    data: simulateStm({ space: lattice({ shape: [3, 3] }), subjects: 24, seed: 1 }).data,
  },
  sample: {
    fit: sample,
    data: defineModel((m) => {
      const mu = m.normal("mu", { mean: 0, sd: 5 });
      const sigma = m.halfNormal("sigma", { sd: 2 });
      m.normal("y", { mean: mu, sd: sigma, observed: [1.2, 0.4, 2.5, 1.9, 0.8] });
      return { mu, sigma };
    }),
  },
};
