import { type NodeData, type Program, sizeOf } from "../node";
import { mapSubgraphs, nameInputs, scratchOf } from "../operations/operation";
import { type GraphNode, operationOf } from "../operations/table";
import type { Buffers, Evaluator, EvaluatorOptions } from "./evaluator";
import { InTurn, type Stage } from "./in-turn";
import { countNumbers, layOut, NONE } from "./layout";
import { inRegisters } from "./registers";

/** Runs each operation's own JavaScript in turn, over buffers that it allocates once. */
export function inJavaScript(program: Program, options: EvaluatorOptions = {}): Evaluator {
  const { gradient = false, draw } = options;
  const size = countNumbers(program);
  const all = { value: new Float64Array(size), adjoint: gradient ? new Float64Array(size) : NONE };
  const layout = layOut(program, all);
  const stages = (program.nodes as GraphNode[]).flatMap((node, id): Stage | [] => {
    const [inputs, output] = [node.inputs.map((input) => layout.nodes[input]), layout.nodes[id]];
    if (node.op === "draw") return stageOfDraw(node, inputs, output, draw);
    return operationOf(node) ? stageOf(node, inputs, output) : [];
  });
  return new InTurn(layout, stages);
}

export function stageOfDraw(
  { attributes }: NodeData,
  inputs: Buffers[],
  output: Buffers,
  draw: EvaluatorOptions["draw"],
): Stage {
  const values = inputs.map(({ value }) => value);
  const forward = (): void => draw!(attributes.variable as number, values, output.value);
  return { forward, backward() {}, step: {} };
}

/** The value of an operation whose inputs are all constants. */
export function evaluateOnce(node: NodeData, inputs: Float64Array[]): Float64Array {
  const constant = (value: Float64Array): Buffers => ({ value, adjoint: NONE });
  const out = new Float64Array(sizeOf(node.shape));
  const { forward, step } = stageOf(node, inputs.map(constant), constant(out));
  forward(step);
  return out;
}

/** A node's passes. They are given its buffers, attributes and working space, by name. */
export function stageOf(node: NodeData, inputs: Buffers[], output: Buffers): Stage {
  const operation = operationOf(node)!;
  const gradient = output.adjoint.length > 0;
  const step = Object.assign(
    nameInputs(operation, inputs, output) as Record<string, unknown>,
    mapSubgraphs(operation, node, (body) => inRegisters(body) ?? inJavaScript(body, { gradient })),
  );
  const lengths = inputs.map(({ value }) => value.length);
  for (const [name, length] of scratchOf(operation, node, lengths))
    step[name] = new Float64Array(length);
  const { forward, backward, prepare } = operation;
  return { forward, backward, step: Object.assign(step, prepare?.(step)) };
}
