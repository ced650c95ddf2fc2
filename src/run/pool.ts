import { coreCount } from "#threads";
import { InputError } from "../input/errors";
import { isPlain } from "../input/plain";
import { type Crew, crewOf, type Member } from "./crew";
import { Pacer } from "./pacer";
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
/** Work that was guessed to be too short for workers deserves them once it has taken this long. */
const SECONDS_OF_TRIAL = 2;

const HAS_FUNCTION =
  "a function of yours, such as a log density or a sampler, cannot reach a worker";
const NO_ROOM = "the limit on address space (ulimit -v) leaves no room for more";

/** Where the tasks of one run go: to workers that it shares with other runs, or to this thread. */
export class Pool extends Pacer {
  private readonly crew: Crew;
  private readonly member: Member;
  /** The most workers that any of its work has been worth. */
  private deserved = 0;
  /** What its tasks have taken on this thread, without the breaths between their steps. */
  private localSeconds = 0;
  private endTrial!: () => void;
  private readonly trialEnded = new Promise<void>((resolve) => (this.endTrial = resolve));
  private cannotStart = false;
  private hasWarned = false;

  /** @param ended Ends its threads, and fails its tasks with the reason. */
  constructor(
    private readonly options: Pick<RunOptions, "workers" | "createWorker">,
    ended: AbortSignal,
    private readonly warn: (warning: Warning) => void,
  ) {
    super(ended);
    this.crew = crewOf(options.createWorker);
    this.member = { going: new Set(), most: options.workers ?? Infinity, cores: 0 };
    if (options.workers === 0) return;
    this.crew.join(this.member);
    ended.addEventListener("abort", () => this.crew.leave(this.member, ended.reason));
  }

  /**
   * Shares out `count` tasks whose inputs are like `input`, and which are guessed to take `seconds`
   * in all. `work` is called once for each lane, and gives it tasks until none is left.
   */
  async share(
    count: number,
    seconds: number,
    input: unknown,
    work: (lane: Lane) => Promise<void>,
  ): Promise<void> {
    if (seconds >= SECONDS_WORTH_WORKERS) this.deserve(seconds);
    if ((this.options.workers ?? this.deserved) > 0) {
      await Promise.all(this.lanes(count, input).map(work));
      return;
    }
    // The time of a caller's function, or of a sampler's paths, cannot be guessed. So if the work
    // proves long, workers join in, as all but the first of the lanes that it should have had.
    const here = work(this.local);
    await Promise.race([here, this.trialEnded]);
    await Promise.all([here, ...this.lanes(count, input).slice(1).map(work)]);
  }

  private deserve(seconds: number): void {
    this.deserved = Math.max(this.deserved, Math.floor(seconds / SECONDS_A_WORKER));
  }

  private lanes(count: number, input: unknown): Lane[] {
    const { workers } = this.options;
    if ((workers ?? this.deserved) === 0 || this.cannotStart) return [this.local];
    this.member.cores ||= Math.max(coreCount(), workers ?? 0);
    const wanted = Math.min(count, workers ?? this.deserved, this.member.cores);
    if (wanted === 0) return [this.local];
    const canTravel = isPlain(input);
    const room = canTravel ? this.crew.roomForWorkers() : 0;
    const hasDropped = wanted > 1 ? room <= 1 : room === 0 && workers !== undefined;
    if (hasDropped) this.warnOfOneThread(canTravel ? NO_ROOM : HAS_FUNCTION);
    return room > 0 ? new Array<Lane>(wanted).fill(this.remote) : [this.local];
  }

  private readonly local: Lane = (task, input, onProgress) => {
    const steps = task.run(input());
    const next = (): ReturnType<typeof steps.next> => {
      const start = performance.now();
      const step = steps.next();
      this.localSeconds += (performance.now() - start) / 1000;
      if (this.localSeconds >= SECONDS_OF_TRIAL) {
        this.deserve(this.localSeconds);
        this.endTrial();
      }
      return step;
    };
    return this.pace({ next }, onProgress);
  };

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
      : "A page's Content Security Policy must allow its script. If a bundler moved that, pass createWorker";
    const problem = `worker could not start (${why}). ${advice}`;
    if (workers !== undefined || createWorker) {
      throw new Error(`A ${problem}; or pass workers: 0`, { cause });
    }
    this.cannotStart = true;
    this.warnOfOneThread(`a ${problem}`);
  }

  private warnOfOneThread(reason: string): void {
    if (this.hasWarned) return;
    this.hasWarned = true;
    this.warn({
      code: "one-thread",
      message:
        `This runs on one thread alone, because ${reason}. The results are the same. ` +
        "Pass workers: 0 to choose this yourself.",
    });
  }
}
