import { type NodeData, type Program, sizeOf } from "../node";
import { type AnyOperation, mapSubgraphs, nameInputs } from "../operations/operation";
import { type GraphNode, operationOf } from "../operations/table";
import type { Buffers, Evaluator, EvaluatorOptions } from "./evaluator";
import { inRegisters } from "./registers";

/** The adjoint of a constant. */
const NONE = new Float64Array(0);

type Passes = Pick<AnyOperation, "forward" | "backward">;

/** Runs each operation's own JavaScript in turn, over buffers that it allocates once. */
export class JavaScriptEvaluator implements Evaluator {
  readonly roots: Buffers[];
  private readonly input: Buffers;
  /** All the adjoints together, so that one call clears them. */
  private readonly adjoints: Float64Array;
  // Apart, since each operation's step has keys of its own, and reading from any of them is slow.
  private readonly forwards: Passes["forward"][] = [];
  private readonly backwards: Passes["backward"][] = [];
  private readonly steps: object[] = [];

  constructor({ nodes, roots, inputSize }: Program, { gradient = false, draw }: EvaluatorOptions) {
    const size = nodes
      .filter(({ op }) => op !== "constant" && op !== "input" && op !== "view")
      .reduce((sum, node) => sum + sizeOf(node.shape), inputSize);
    this.adjoints = gradient ? new Float64Array(size) : NONE;
    const all = { value: new Float64Array(size), adjoint: this.adjoints };
    this.input = part(all, 0, inputSize);
    let used = inputSize;
    const buffers: Buffers[] = [];
    for (const node of nodes as GraphNode[]) {
      const length = sizeOf(node.shape);
      const inputs = node.inputs.map((id) => buffers[id]);
      if (node.values) buffers.push({ value: node.values, adjoint: NONE });
      else if (node.op === "input") buffers.push(part(this.input, node.attributes.offset, length));
      else if (node.op === "view") buffers.push(part(inputs[0], node.attributes.offset, length));
      else {
        const output = part(all, used, length);
        used += length;
        buffers.push(output);
        if (node.op === "draw") {
          const values = inputs.map(({ value }) => value);
          const forward = (): void => draw!(node.attributes.variable, values, output.value);
          this.add({ forward, backward() {} }, {});
        } else this.add(operationOf(node)!, bind(node, inputs, output, gradient));
      }
    }
    this.roots = roots.map((id) => buffers[id]);
  }

  forward(x: Float64Array): void {
    const { forwards, steps } = this;
    const { value } = this.input;
    for (let i = 0; i < value.length; i++) value[i] = x[i];
    for (let i = 0; i < steps.length; i++) forwards[i](steps[i]);
  }

  backward(gradient: Float64Array): void {
    const { backwards, steps, adjoints } = this;
    for (let i = steps.length - 1; i >= 0; i--) backwards[i](steps[i]);
    for (let i = 0; i < gradient.length; i++) gradient[i] = adjoints[i];
    adjoints.fill(0);
  }

  private add({ forward, backward }: Passes, step: object): void {
    this.forwards.push(forward);
    this.backwards.push(backward);
    this.steps.push(step);
  }
}

/** The value of an operation whose inputs are all constants. */
export function evaluateOnce(node: NodeData, inputs: Float64Array[]): Float64Array {
  const constant = (value: Float64Array): Buffers => ({ value, adjoint: NONE });
  const out = new Float64Array(sizeOf(node.shape));
  operationOf(node)!.forward(bind(node, inputs.map(constant), constant(out), false));
  return out;
}

/** The step that a node's passes are given: its buffers, attributes and working space, by name. */
function bind(node: NodeData, inputs: Buffers[], output: Buffers, gradient: boolean): object {
  const operation = operationOf(node)!;
  const step = Object.assign(
    nameInputs(operation, inputs, output),
    mapSubgraphs(
      operation,
      node,
      (body) => inRegisters(body) ?? new JavaScriptEvaluator(body, { gradient }),
    ),
  );
  return Object.assign(step, operation.prepare?.(step));
}

function part({ value, adjoint }: Buffers, start: number, length: number): Buffers {
  return {
    value: value.subarray(start, start + length),
    adjoint: adjoint.subarray(start, start + length),
  };
}
