import { InputError, show } from "../input/errors";
import type { Task } from "./task";
import type { WorkerLike } from "./types";

/** A message to a worker. */
export interface TaskRequest {
  task: string;
  input: unknown;
}

/** A message from a worker. The first says whose script it runs. */
export type Reply =
  | { type: "ergodic is ready" }
  | { type: "progress"; done: number }
  | { type: "result"; output: unknown }
  | { type: "error"; error: Error; isInputError: boolean };

/** What a thread is being waited on for. */
interface Wait {
  resolve(value: unknown): void;
  reject(reason: unknown): void;
  onProgress?(done: number): void;
}

/** One worker, which does one task at a time. */
export class Thread {
  /** Fails if the worker does, or if it stays silent for too long. */
  readonly ready: Promise<unknown>;
  private hasAnswered = false;
  private wait?: Wait;
  private failure?: { reason: unknown };

  /** @param patience The seconds that it has to start in. */
  constructor(
    private readonly worker: WorkerLike,
    patience: number,
  ) {
    listen(
      worker,
      (reply) => this.receive(reply as Reply | undefined),
      (error) => this.fail(error),
    );
    // Counted in ticks, so that time in which this thread was too busy to listen does not count.
    let ticks = 0;
    const timer = setInterval(() => {
      if (++ticks < patience) return;
      this.fail(new Error(`it did not answer in ${patience} s`));
    }, 1000);
    this.ready = new Promise((resolve, reject) => (this.wait = { resolve, reject })).finally(() =>
      clearInterval(timer),
    );
  }

  /** Whether it can take a task. */
  get isFree(): boolean {
    return !this.wait && !this.failure;
  }

  run<Input, Output>(
    task: Task<Input, Output>,
    input: Input,
    onProgress: (done: number) => void,
  ): Promise<Output> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure.reason;
      this.wait = { resolve, reject, onProgress };
      this.worker.postMessage({ task: task.name, input } satisfies TaskRequest);
    });
  }

  /** Fails what it is doing with `reason`, and resolves once the worker has gone. */
  async end(reason?: unknown): Promise<void> {
    this.fail(reason);
    await this.worker.terminate();
  }

  private fail(reason: unknown): void {
    this.failure ??= { reason };
    this.wait?.reject(this.failure.reason);
  }

  /** A script that wraps ours may send messages of its own, which are passed over. */
  private receive(reply: Reply | undefined): void {
    const { wait } = this;
    if (!wait || this.failure) return;
    if (!this.hasAnswered) {
      if (reply?.type !== "ergodic is ready") return;
      this.hasAnswered = true;
      this.wait = undefined;
      wait.resolve(undefined);
    } else if (reply?.type === "progress") {
      try {
        wait.onProgress?.(reply.done);
      } catch (error) {
        this.fail(error);
      }
    } else if (reply?.type === "result") {
      this.wait = undefined;
      wait.resolve(reply.output);
    } else if (reply?.type === "error") {
      const { error, isInputError } = reply;
      this.fail(isInputError ? new InputError(error.message, { cause: error.cause }) : error);
    }
  }
}

interface Emitter {
  on(event: string, listener: (value: never) => void): unknown;
}

/** Deno and Bun have both Node's kind of worker and the web's, so the host does not tell which. */
function listen(
  worker: WorkerLike,
  onMessage: (message: unknown) => void,
  onFailure: (error: Error) => void,
): void {
  const has = (method: string): boolean =>
    typeof (worker as unknown as Record<string, unknown> | undefined)?.[method] === "function";
  if (!has("postMessage") || !has("terminate") || !(has("on") || has("addEventListener"))) {
    throw new InputError(`createWorker must return a Worker, but returned ${show(worker)}`);
  }
  if (has("on")) {
    const emitter = worker as WorkerLike & Emitter;
    emitter.on("message", onMessage);
    emitter.on("messageerror", onFailure);
    emitter.on("error", onFailure);
    emitter.on("exit", (code: number) => {
      onFailure(new Error(`a worker stopped early, with exit code ${code}`));
    });
  } else {
    const target = worker as Worker;
    target.addEventListener("message", (event) => onMessage(event.data));
    target.addEventListener("messageerror", () =>
      onFailure(new Error("a worker's reply was lost")),
    );
    target.addEventListener("error", (event) => {
      // Or else the host reports it as uncaught too, and Deno ends the process.
      event.preventDefault();
      onFailure(new Error(`a worker failed: ${event.message || "its script did not load"}`));
    });
  }
}
