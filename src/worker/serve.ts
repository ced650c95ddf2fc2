import { InputError } from "../input/errors";
import type { Reply, TaskRequest } from "../run/thread";
import { TASKS } from "./tasks";

/**
 * Announces a worker, and returns the function that answers its requests. Replies are copied, not
 * transferred: once a thread has given up a buffer, V8 checks every typed-array access it makes.
 */
export function serve(post: (reply: Reply) => void): (request: TaskRequest) => void {
  post({ type: "ergodic is ready" });
  return ({ task: name, input }) => {
    try {
      const task = TASKS.find((candidate) => candidate.name === name);
      if (!task) throw new Error(`this worker has no task ${name}; is it from another version?`);
      const steps = task.run(input as never);
      let step = steps.next();
      for (; !step.done; step = steps.next()) post({ type: "progress", done: step.value });
      post({ type: "result", output: step.value });
    } catch (error) {
      post({ type: "error", error: error as Error, isInputError: error instanceof InputError });
    }
  };
}

/** Serves the Web Worker that this runs in. */
export function serveWebWorker(): void {
  const answer = serve((reply) => self.postMessage(reply));
  self.addEventListener("message", (event) => answer(event.data));
}
