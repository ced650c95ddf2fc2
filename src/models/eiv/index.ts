export {
  agreement,
  type AgreementAtLevel,
  type AgreementLimits,
  type AgreementOptions,
  type AgreementResult,
} from "./answers/agreement";
export { biasAt, type BiasAtLevel, type BiasOptions } from "./answers/bias-at";
export type { IntervalEstimate, PairCounts } from "./answers/common";
export {
  type PassingBablok,
  passingBablok,
  type PassingBablokOptions,
} from "./answers/passing-bablok";
export { compareMethods } from "./compare/compare";
export type {
  ComparisonData,
  ComparisonOptions,
  MethodComparison,
  MethodSummary,
} from "./compare/types";
export { fitEiv } from "./fit";
export type { UnrelatedErrorsTest } from "./joint/unrelated-errors";
export { type EivLikelihoodOptions, logLikelihoodEiv } from "./predict/log-likelihood";
export {
  type EivPairRows,
  type EivPrediction,
  type EivPredictionOptions,
  type EivRows,
  predictTrueValues,
  predictY,
} from "./predict/predict";
export { type EivReplicate, type EivReplicateOptions, replicateEiv } from "./predict/replicate";
export { type EivDesign, type EivSimulation, simulateEiv } from "./simulate";
export { eivTarget, type EivTarget, type EivTargetOptions } from "./target";
export type {
  EivData,
  EivDraws,
  EivErrors,
  EivFit,
  EivGroupSummary,
  EivNoiseProfile,
  EivOptions,
  EivParameters,
  EivPriors,
  EivScatter,
  EivStatedErrors,
  GroupLabel,
} from "./types";
