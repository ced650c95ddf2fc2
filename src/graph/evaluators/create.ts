import type { Program } from "../node";
import type { Evaluator, EvaluatorOptions } from "./evaluator";
import { JavaScriptEvaluator } from "./javascript";

/** The one place that chooses how a program is evaluated. */
export function createEvaluator(program: Program, options: EvaluatorOptions = {}): Evaluator {
  return new JavaScriptEvaluator(program, options);
}
