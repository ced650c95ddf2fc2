import { type Buffers, NONE, type Operation, Step } from "./operations/step";
import { type OperationName, OPERATIONS } from "./operations/table";
import { type GraphNode, type Program, sizeOf } from "./node";

interface MachineOptions {
  /** Allocates adjoints, for `backward`. */
  gradient?: boolean;
  /** What to do at "draw" nodes. */
  draw?: Operation;
}

/** Evaluates a program, and its gradient in reverse mode, over buffers that it allocates once. */
export class Machine {
  readonly input: Buffers;
  readonly roots: Buffers[];
  private readonly steps: Step[] = [];
  /** All the adjoints together, so that one call clears them. */
  private readonly adjoints: Float64Array;

  constructor({ nodes, roots, inputSize }: Program, { gradient, draw }: MachineOptions = {}) {
    const size = nodes
      .filter(isComputed)
      .reduce((sum, node) => sum + sizeOf(node.shape), inputSize);
    this.adjoints = gradient ? new Float64Array(size) : NONE;
    const all = { value: new Float64Array(size), adjoint: this.adjoints };
    this.input = part(all, 0, inputSize);
    let used = inputSize;
    const buffers: Buffers[] = [];
    for (const { op, inputs, shape, integers, values } of nodes) {
      const length = sizeOf(shape);
      if (values) buffers.push({ value: values, adjoint: NONE });
      else if (op === "input") buffers.push(part(this.input, integers![0], length));
      else if (op === "view") buffers.push(part(buffers[inputs[0]], integers![0], length));
      else {
        const output = part(all, used, length);
        used += length;
        const operation = op === "draw" ? draw! : OPERATIONS[op as OperationName];
        this.steps.push(
          new Step(
            operation,
            inputs.map((id) => buffers[id]),
            output,
            integers,
          ),
        );
        buffers.push(output);
      }
    }
    this.roots = roots.map((id) => buffers[id]);
  }

  /** Brings the roots' values up to date with `x`. */
  forward(x: Float64Array): void {
    const { steps } = this;
    const { value } = this.input;
    for (let i = 0; i < value.length; i++) value[i] = x[i];
    for (let i = 0; i < steps.length; i++) steps[i].forward(steps[i]);
  }

  /** Writes the gradient of the roots' values, weighted by what was put in their adjoints. */
  backward(gradient: Float64Array): void {
    const { steps, adjoints } = this;
    for (let i = steps.length - 1; i >= 0; i--) steps[i].backward(steps[i]);
    for (let i = 0; i < gradient.length; i++) gradient[i] = adjoints[i];
    adjoints.fill(0);
  }

  /** Writes the values of all the roots, one after another. */
  copyRoots(row: Float64Array): void {
    const { roots } = this;
    for (let k = 0, at = 0; k < roots.length; k++) {
      const { value } = roots[k];
      for (let i = 0; i < value.length; i++) row[at++] = value[i];
    }
  }
}

function isComputed({ op }: GraphNode): boolean {
  return op !== "constant" && op !== "input" && op !== "view";
}

function part({ value, adjoint }: Buffers, start: number, length: number): Buffers {
  return {
    value: value.subarray(start, start + length),
    adjoint: adjoint.subarray(start, start + length),
  };
}

/** A rough guess of the time that a gradient takes. */
export function estimateSeconds({ nodes }: Program): number {
  const work = ({ op, inputs, shape, integers }: GraphNode): number => {
    const size = Math.max(
      sizeOf(shape),
      ...inputs.slice(0, 4).map((id) => sizeOf(nodes[id].shape)),
    );
    return op === "matmul" || op === "cholesky" ? size + (sizeOf(shape) * integers![0]) / 3 : size;
  };
  return nodes.filter(isComputed).reduce((sum, node) => sum + 4e-8 + 5e-9 * work(node), 0);
}
