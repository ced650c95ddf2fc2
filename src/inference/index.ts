export type { NamedDraws } from "./draws";
export type { Fitted } from "./each-draw";
export { logLikelihood } from "./log-likelihood";
export { posteriorPredictive, type Prediction, priorPredictive } from "./predictive";
export { type Fit, type ModelFit, sample, type SampleOptions } from "./sample";
export type { RowsOption } from "./simulation";
export type { NamedStart } from "./starts";
