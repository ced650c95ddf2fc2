export { bounded, type Constraint, ordered, positive, real, simplex } from "./constraints";
export {
  defineDensity,
  type Density,
  type DensityDraws,
  type DensitySpec,
  type ParameterValues,
} from "./define-density";
export { defineModel, type Model, type ModelDraws } from "./define-model";
export type { NamedDraws } from "./draws";
export type {
  Bounds,
  Declarations,
  Families,
  FamilyOptions,
  MixtureComponent,
  ModelBuilder,
  NormalVectorOptions,
  TruncatableFamilies,
  VariableOptions,
} from "./language/builder-types";
export type { Combined, Expression } from "./language/expression";
export type {
  Broadcast,
  DrawsOfRank,
  Operand,
  ProductRank,
  Rank,
  RankOf,
  VariableRank,
} from "./language/ranks";
export type { Fitted } from "./each-draw";
export { logLikelihood } from "./log-likelihood";
export { posteriorPredictive, type Prediction, priorPredictive } from "./predictive";
export { type Fit, type ModelFit, sample, type SampleOptions } from "./sample";
export type { NamedStart } from "./starts";
