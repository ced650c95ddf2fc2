export {
  type LagOptions,
  plotAutocorrelation,
  plotDensities,
  plotRanks,
  plotTraces,
} from "./chains";
export { plotBlandAltman } from "./eiv/bland-altman";
export { plotPairs } from "./eiv/pairs";
export { plotPriors } from "./eiv/priors";
export { plotSlopes } from "./eiv/slopes";
export { type ForestOptions, plotIntervals } from "./intervals";
export { plotProfile } from "./maps/profile";
export {
  type MontageOptions,
  plotMontage,
  plotPosteriorMaps,
  plotSlices,
  type PosteriorMapsOptions,
  type SlicesOptions,
} from "./maps/slices";
export type {
  DrawsOptions,
  FigureOptions,
  GroupOptions,
  IntervalOptions,
  MapOptions,
  ThresholdOptions,
} from "./options";
