export * from "./clusters/index";
export * from "./design/index";
export * from "./effects/index";
export type { EffectMaps } from "./effects/types";
export { fitStm } from "./fit";
export { singleSiteGibbs } from "./sampling/single-site";
export * from "./simulate";
export { type StmParameters, stmTarget, type StmTarget } from "./stm-target";
export type * from "./types";
