import { InputError } from "../input/errors";
import { buffersOf } from "../run/plain";
import type { Reply, Request } from "../run/pool";
import { TASKS } from "./tasks";

/** Announces a worker, and returns the function that answers its requests. */
export function serve(
  post: (reply: Reply, transfer: ArrayBuffer[]) => void,
): (request: Request) => void {
  post({ type: "ready" }, []);
  return ({ task: name, input }) => {
    try {
      const task = TASKS.find((candidate) => candidate.name === name);
      if (!task) throw new Error(`this worker has no task ${name}; is it from another version?`);
      const steps = task.run(input as never);
      let step = steps.next();
      for (; !step.done; step = steps.next()) post({ type: "progress", done: step.value }, []);
      post({ type: "result", output: step.value }, buffersOf(step.value));
    } catch (error) {
      post({ type: "error", error: error as Error, isInputError: error instanceof InputError }, []);
    }
  };
}
