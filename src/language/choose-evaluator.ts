import { fitsWebAssembly } from "../graph/evaluators/webassembly";
import type { Program } from "../graph/node";
import { allowsWebAssembly } from "../run/evaluator-option";
import type { EvaluatorName } from "../wasm/library";

/** What is to run a model's density, given the option `evaluator`. Only the calling thread chooses. */
export function chooseEvaluator(density: Program, wanted: "auto" | "javascript"): EvaluatorName {
  return allowsWebAssembly(wanted) && fitsWebAssembly(density) ? "webassembly" : "javascript";
}
