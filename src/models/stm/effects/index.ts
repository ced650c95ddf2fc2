export { predictMedian } from "./predict";
export type { StmPredictor } from "./types";
