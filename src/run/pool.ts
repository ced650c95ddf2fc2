import { coreCount, listen, spawnWorker } from "#threads";
import { InputError } from "../input/errors";
import { isPlain } from "../input/plain";
import type { Task } from "./task";
import type { RunOptions, WorkerLike } from "./types";

/** A message to a worker. */
export interface Request {
  task: string;
  input: unknown;
}

/** A message from a worker. */
export type Reply =
  | { type: "ready" }
  | { type: "progress"; done: number }
  | { type: "result"; output: unknown }
  | { type: "error"; error: Error; isInputError: boolean };

/** Runs one task at a time, on some thread. */
export type Lane = <Input, Output>(
  task: Task<Input, Output>,
  input: Input,
  onProgress: (done: number) => void,
) => Promise<Output>;

/** Below this much work, starting workers and warming their compilers costs more than it saves. */
const SECONDS_WORTH_WORKERS = 1;
const BREATH_MILLISECONDS = 20;

/** The threads of one run. Workers start when first needed, and all end with the run. */
export class Pool {
  private readonly workers: WorkerLike[] = [];
  private readonly remote: Promise<Lane>[] = [];
  private readonly waiting = new Set<(reason: unknown) => void>();
  private ended?: { reason: unknown };
  private lastBreath = performance.now();

  constructor(private readonly options: RunOptions) {}

  /** Lanes for `count` tasks whose inputs are like `input`, and which take `seconds` in all. */
  async lanes(count: number, seconds: number, input: unknown): Promise<Lane[]> {
    const { workers, createWorker } = this.options;
    const worthIt = seconds >= SECONDS_WORTH_WORKERS || this.workers.length > 0;
    const wanted = Math.min(count, workers ?? (worthIt ? coreCount() : 0));
    if (wanted === 0 || !isPlain(input)) return [this.local];
    this.throwIfEnded();
    while (this.remote.length < wanted) this.remote.push(this.start());
    try {
      return await Promise.all(this.remote.slice(0, wanted));
    } catch (cause) {
      this.throwIfEnded();
      // Nobody asked for workers, and the draws are the same without them.
      if (workers === undefined && createWorker === undefined) return [this.local];
      throw new Error(
        "A worker could not start. If a bundler moved ergodic's files, pass createWorker; " +
          "or pass workers: 0",
        { cause },
      );
    }
  }

  /** Lets timers and input through if they have waited long enough, and throws if cancelled. */
  async breathe(): Promise<void> {
    if (performance.now() - this.lastBreath >= BREATH_MILLISECONDS) {
      await nextTurn();
      this.lastBreath = performance.now();
    }
    this.throwIfEnded();
  }

  /** Ends every worker, and fails whatever is still waiting with `reason`. */
  end(reason: unknown): void {
    this.ended ??= { reason };
    for (const worker of this.workers.splice(0)) worker.terminate();
    for (const reject of this.waiting) reject(reason);
  }

  private throwIfEnded(): void {
    if (this.ended) throw this.ended.reason;
  }

  private readonly local: Lane = async (task, input, onProgress) => {
    for (const steps = task.run(input); ;) {
      await this.breathe();
      const step = steps.next();
      if (step.done) return step.value;
      onProgress(step.value);
    }
  };

  private async start(): Promise<Lane> {
    const worker = (this.options.createWorker ?? spawnWorker)();
    this.workers.push(worker);
    let failure: Error | undefined;
    let receive: (reply: Reply) => void = () => {};
    listen(
      worker,
      (reply) => this.ended ?? receive(reply as Reply),
      (error) => receive({ type: "error", error: (failure ??= error), isInputError: false }),
    );
    const answer = (onProgress?: (done: number) => void): Promise<unknown> =>
      this.unlessEnded((resolve, reject) => {
        if (failure) throw failure;
        receive = (reply): void => {
          try {
            if (reply.type === "progress") onProgress?.(reply.done);
            else if (reply.type === "ready") resolve(undefined);
            else if (reply.type === "result") resolve(reply.output);
            else if (!reply.isInputError) reject(reply.error);
            else reject(new InputError(reply.error.message, { cause: reply.error.cause }));
          } catch (error) {
            reject(error);
          }
        };
      });
    await answer();
    return <Input, Output>(
      task: Task<Input, Output>,
      input: Input,
      onProgress: (done: number) => void,
    ): Promise<Output> => {
      worker.postMessage({ task: task.name, input } satisfies Request);
      return answer(onProgress) as Promise<Output>;
    };
  }

  /** A promise that also fails as soon as the run ends. */
  unlessEnded<T>(
    start: (
      resolve: (value: T | PromiseLike<T>) => void,
      reject: (reason: unknown) => void,
    ) => void,
  ): Promise<T> {
    let fail: (reason: unknown) => void;
    return new Promise<T>((resolve, reject) => {
      this.throwIfEnded();
      this.waiting.add((fail = reject));
      start((value) => void Promise.resolve(value).then(resolve, reject), reject);
    }).finally(() => this.waiting.delete(fail));
  }
}

/** A turn of the event loop. Browsers slow `setTimeout` to 4 ms, and to a second in hidden tabs. */
function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (): void => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}
