import type { Buffers } from "../evaluators/evaluator";

// A subgraph's argument ends with the values that it captured, which are its operation's last inputs.

/** How many numbers the captured values hold. */
export function countCaptured(captured: readonly Buffers[]): number {
  return captured.reduce((sum, { value }) => sum + value.length, 0);
}

/** Puts the captured values at the end of the argument. */
export function loadCaptured(captured: readonly Buffers[], argument: Float64Array): void {
  for (let k = captured.length - 1, at = argument.length; k >= 0; k--) {
    const { value } = captured[k];
    for (let i = value.length - 1; i >= 0; i--) argument[--at] = value[i];
  }
}

/** Adds the end of a gradient with respect to the argument to the captured values' adjoints. */
export function addToCaptured(captured: readonly Buffers[], gradient: Float64Array): void {
  for (let k = captured.length - 1, at = gradient.length; k >= 0; k--) {
    const { value, adjoint } = captured[k];
    at -= value.length;
    for (let i = 0; i < adjoint.length; i++) adjoint[i] += gradient[at + i];
  }
}
