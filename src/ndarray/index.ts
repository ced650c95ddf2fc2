export { drawsToNdarray, mapToNdarray, toNdarray, type NestedDraws } from "./convert";
export type { ImageValues, NdImage } from "./image";
export { thresholdMask, type ThresholdOptions } from "./mask";
export { stackImages } from "./stack";
