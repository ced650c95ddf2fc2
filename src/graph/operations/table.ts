import { BINARY } from "./binary";
import { LOG_MASS } from "./log-mass";
import { MATRIX } from "./matrix";
import { NORMAL } from "./normal";
import { SEQUENCE } from "./sequence";
import { SUMS } from "./sums";
import { UNARY } from "./unary";

/** Every operation, by the name that a graph knows it by. */
export const OPERATIONS = /* @__PURE__ */ (() => ({
  ...UNARY,
  ...BINARY,
  ...NORMAL,
  ...SUMS,
  ...SEQUENCE,
  ...MATRIX,
  ...LOG_MASS,
}))();

export type OperationName = keyof typeof OPERATIONS;
