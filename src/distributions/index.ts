export * from "./families";
export { bivariateNormal, type BivariateNormal } from "./bivariate-normal";
export { boxCox, boxCoxLogJacobian, inverseBoxCox } from "./box-cox";
export type { Distribution, DistributionDescription } from "./distribution";
export type { Family } from "./family";
export type { GammaDistribution } from "./gamma";
export {
  multivariateNormal,
  type MultivariateNormal,
  type MultivariateNormalParameters,
} from "./multivariate-normal";
export { truncated } from "./truncated";
