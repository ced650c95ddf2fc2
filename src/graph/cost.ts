import { type NodeData, type Program, sizeOf } from "./node";
import { mapSubgraphs, nameInputs } from "./operations/operation";
import { operationOf } from "./operations/table";

/** What it costs to call an operation's two passes, however little they do. */
const CALL_COST = 20;
const SECONDS_A_MULTIPLY_ADD = 1.5e-9;

/**
 * The work of a program's value and gradient, in multiply-adds of a plain loop. It is counted and
 * never timed, so a choice that rests on it is the same on every machine.
 */
export function costOf({ nodes, inputSize }: Program): number {
  const lengths = ({ shape, values }: NodeData): { value: number; adjoint: number } => ({
    value: sizeOf(shape),
    adjoint: values ? 0 : sizeOf(shape),
  });
  return nodes.reduce((sum, node) => {
    const operation = operationOf(node);
    if (!operation) return sum;
    const inputs = node.inputs.map((id) => lengths(nodes[id]));
    const sizes = nameInputs(operation, inputs, lengths(node));
    return sum + CALL_COST + operation.cost({ ...sizes, ...mapSubgraphs(operation, node, costOf) });
  }, 2 * inputSize);
}

/** A rough guess of the time that a gradient takes. */
export function estimateSeconds(program: Program): number {
  return SECONDS_A_MULTIPLY_ADD * costOf(program);
}
