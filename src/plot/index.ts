export { plotAutocorrelation, plotDensities, plotRanks, plotTraces } from "./chains";
export { plotBlandAltman } from "./eiv/bland-altman";
export { plotPairs } from "./eiv/pairs";
export { plotPriors } from "./eiv/priors";
export { plotSlopes } from "./eiv/slopes";
export { plotIntervals } from "./intervals";
export { plotProfile } from "./maps/profile";
export { plotMontage, plotPosteriorMaps, plotSlices } from "./maps/slices";
export type * from "./options";
