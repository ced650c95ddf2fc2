// What the page fits. Each gives the draws to summarise, and a function that draws its figures.
import { fitEiv, fitStm, simulateEiv, simulateStm } from "ergodic";
import { plotMontage, plotPairs, plotPosteriorMaps, plotTraces } from "ergodic/plot";

export async function fitPairs(data, options) {
  const fit = await fitEiv(data, options);
  const { slope, slopeSd } = fit.draws;
  const draws = fit.groups.length > 1 ? { slope, slopeSd } : { slope };
  const figures = async () => ({
    "Each group's pairs with the fitted line": await plotPairs(fit, data),
    "Traces of the slope": await plotTraces(draws),
  });
  return { draws, figures };
}

export function fitSimulatedPairs(options) {
  return fitPairs(simulateEiv({ groups: 8, slope: 0.8, seed: 1 }).data, options);
}

export async function fitSimulatedImages(options) {
  const fit = await fitStm(simulateStm({ seed: 1 }).data, options);
  const figures = async () => ({
    "Posterior maps of the effect of age": await plotPosteriorMaps(fit.space, fit.maps.beta.age),
    "Where age has an effect": await plotMontage(fit.space, fit.maps.beta.age),
  });
  return { draws: { nu: fit.draws.nu }, figures };
}
