export { drawsToNdarray, mapToNdarray, toNdarray, type NestedDraws } from "./convert";
export type { ImageValues, NdImage, ShapeOptions } from "./image";
export { thresholdMask, type ThresholdOptions } from "./mask";
export { stackImages } from "./stack";
