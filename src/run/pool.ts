import { coreCount } from "#threads";
import { InputError } from "../input/errors";
import { isPlain } from "../input/plain";
import { type Crew, crewOf, type Member } from "./crew";
import type { Task } from "./task";
import type { RunOptions, Warning } from "./types";

/** Runs one task at a time, on some thread. It calls `input` once that thread is free. */
export type Lane = <Input, Output>(
  task: Task<Input, Output>,
  input: () => Input,
  onProgress: (done: number) => void,
) => Promise<Output>;

/** Below this much work, starting workers and warming their compilers costs more than it saves. */
const SECONDS_WORTH_WORKERS = 1;
/** Nor is one more worker, with its 20 MB, worth less work than this. */
const SECONDS_A_WORKER = 0.25;
const BREATH_MILLISECONDS = 20;

/** Where the tasks of one run go: to workers that it shares with other runs, or to this thread. */
export class Pool {
  private readonly crew: Crew;
  private readonly member: Member;
  /** The most workers that any of its work has been worth. */
  private deserved = 0;
  private cannotStart = false;
  private hasWarned = false;
  private lastBreath = performance.now();

  /** @param ended Ends its threads, and fails its tasks with the reason. */
  constructor(
    private readonly options: Pick<RunOptions, "workers" | "createWorker">,
    private readonly ended: AbortSignal,
    private readonly warn: (warning: Warning) => void,
  ) {
    this.crew = crewOf(options.createWorker);
    this.member = { going: new Set(), most: options.workers ?? Infinity, cores: 0 };
    if (options.workers === 0) return;
    this.crew.join(this.member);
    ended.addEventListener("abort", () => this.crew.leave(this.member, ended.reason));
  }

  /** Lanes for `count` tasks whose inputs are like `input`, and which take `seconds` in all. */
  lanes(count: number, seconds: number, input: unknown): Lane[] {
    const { workers } = this.options;
    if (seconds >= SECONDS_WORTH_WORKERS) {
      this.deserved = Math.max(this.deserved, Math.floor(seconds / SECONDS_A_WORKER));
    }
    if ((workers ?? this.deserved) === 0 || this.cannotStart) return [this.local];
    this.member.cores ||= Math.max(coreCount(), workers ?? 0);
    const wanted = Math.min(count, workers ?? this.deserved, this.member.cores);
    if (wanted === 0) return [this.local];
    const obstacle = !isPlain(input)
      ? "a function of yours, such as a log density or a sampler, cannot reach a worker"
      : !this.crew.hasRoom() &&
        "the limit on address space (ulimit -v) leaves no room for a worker";
    if (!obstacle) return new Array<Lane>(wanted).fill(this.remote);
    if (wanted > 1 || workers !== undefined) this.warnOfOneThread(`${obstacle}.`);
    return [this.local];
  }

  /** Lets timers and input through if they have waited long enough, and throws if cancelled. */
  async breathe(): Promise<void> {
    if (performance.now() - this.lastBreath >= BREATH_MILLISECONDS) {
      await nextTurn();
      this.lastBreath = performance.now();
    }
    this.throwIfEnded();
  }

  throwIfEnded(): void {
    if (this.ended.aborted) throw this.ended.reason;
  }

  /** Does long work on this thread, and breathes wherever it yields. */
  async pace<Step, Output>(
    steps: Iterator<Step, Output, void>,
    onStep?: (value: Step) => void,
  ): Promise<Output> {
    for (;;) {
      await this.breathe();
      const step = steps.next();
      if (step.done) return step.value;
      onStep?.(step.value);
    }
  }

  private readonly local: Lane = (task, input, onProgress) =>
    this.pace(task.run(input()), onProgress);

  private readonly remote: Lane = async (task, input, onProgress) => {
    this.throwIfEnded();
    if (this.cannotStart) return this.local(task, input, onProgress);
    let hasStarted = false;
    try {
      return await this.crew.lend(this.member, (thread) => {
        hasStarted = true;
        this.throwIfEnded();
        return thread.run(task, input(), onProgress);
      });
    } catch (error) {
      if (hasStarted || error instanceof InputError) throw error;
      this.throwIfEnded();
      this.giveUpWorkers(error);
      return this.local(task, input, onProgress);
    }
  };

  /** The draws are the same without workers, so this is an error only if they were asked for. */
  private giveUpWorkers(cause: unknown): void {
    const { workers, createWorker } = this.options;
    const why = (cause as Error | undefined)?.message ?? String(cause);
    const advice = createWorker
      ? "Be sure to pass createWorker a function that starts ergodic/worker"
      : "If a bundler moved ergodic's files, pass createWorker";
    const problem = `worker could not start (${why}). ${advice}`;
    if (workers !== undefined || createWorker) {
      throw new Error(`A ${problem}; or pass workers: 0`, { cause });
    }
    this.cannotStart = true;
    this.warnOfOneThread(`a ${problem}.`);
  }

  private warnOfOneThread(reason: string): void {
    if (this.hasWarned) return;
    this.hasWarned = true;
    this.warn({
      code: "one-thread",
      message:
        `This runs on the calling thread alone, because ${reason} The results are the same. ` +
        "Pass workers: 0 to choose this yourself.",
    });
  }
}

/** A turn of the event loop. Browsers slow `setTimeout` to 4 ms, and to a second in hidden tabs. */
function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    // jsdom has no channels.
    if (typeof MessageChannel !== "function") return void setTimeout(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (): void => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}
