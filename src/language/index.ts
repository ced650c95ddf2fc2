export { bounded, type Constraint, ordered, positive, real, simplex } from "./constraints";
export {
  defineDensity,
  type Density,
  type DensityDraws,
  type DensitySpec,
  type ParameterValues,
} from "./define-density";
export { defineModel, type Model, type ModelDraws } from "./define-model";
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
} from "./builder-types";
export type { Combined, Expression } from "./expression";
export type {
  Broadcast,
  DrawsOfRank,
  Operand,
  ProductRank,
  Rank,
  RankOf,
  VariableRank,
} from "./ranks";
