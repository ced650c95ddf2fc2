export { bernoulli } from "./bernoulli";
export { beta } from "./beta";
export { binomial } from "./binomial";
export { bivariateNormal, type BivariateNormal } from "./bivariate-normal";
export { boxCox, boxCoxLogJacobian, inverseBoxCox } from "./box-cox";
export { cauchy } from "./cauchy";
export type { Distribution, DistributionDescription } from "./distribution";
export { exponential } from "./exponential";
export { gamma, type GammaDistribution } from "./gamma";
export { halfCauchy } from "./half-cauchy";
export { halfNormal } from "./half-normal";
export { logNormal } from "./log-normal";
export {
  multivariateNormal,
  type MultivariateNormal,
  type MultivariateNormalParameters,
} from "./multivariate-normal";
export { normal } from "./normal";
export { poisson } from "./poisson";
export { studentT } from "./student-t";
export { truncated } from "./truncated";
export { uniform } from "./uniform";
