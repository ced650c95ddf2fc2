import { InputError } from "../../input/errors";
import { finish } from "../../numeric/steps";
import type { CoordinateLimits } from "../coordinate-limits";
import { type GuardedContext, nameOf } from "../guard-target";
import type { Kernel, KernelState, Stats } from "../kernel";
import { checkGradient } from "./gradient";
import { checkProper, FARTHEST, improperError } from "./proper";

/** By this step a chain has left a start that may be special, such as a mode or a zero. */
const SETTLED = 10;

/**
 * Stops a kernel that runs away to infinity. The library's own kernels come with the `limits` that
 * they range over. For those it also checks the target's gradient and tails, now and then before
 * sampling, and ends warm-up on time if the caller forgets. It draws no random numbers.
 */
export class WatchedKernel implements Kernel {
  private steps = 0;
  private checkedAt = -1;

  constructor(
    private readonly kernel: Kernel,
    private readonly context: GuardedContext,
    private readonly limits?: CoordinateLimits,
  ) {}

  get stats(): Stats {
    return this.kernel.stats;
  }

  /** The checks that are due before the next step, if any are. That step makes them unless they were made. */
  dueChecks(): Generator<void, void> | undefined {
    const { steps, limits } = this;
    const isDue = steps === 0 || steps === SETTLED || steps === this.context.warmup;
    if (!limits || !isDue || this.checkedAt === steps) return undefined;
    return this.check(limits);
  }

  private *check(limits: CoordinateLimits): Generator<void, void> {
    const { target, position } = this.context;
    if (target.checkGradient) yield* checkGradient(target, position, limits);
    if (this.steps > 0) yield* checkProper(target, position, limits);
    this.checkedAt = this.steps;
  }

  step(): void {
    const { steps, limits } = this;
    const { target, position, warmup } = this.context;
    const checks = this.dueChecks();
    if (checks) finish(checks);
    if (limits && steps === warmup) this.kernel.endWarmup();
    this.kernel.step();
    this.steps++;
    for (let i = 0; i < position.length; i++) {
      if (Math.abs(position[i]) < FARTHEST) continue;
      const event = `the sampler moved ${nameOf(target, i)} to ${position[i]}`;
      throw Number.isNaN(position[i]) ? new InputError(event) : improperError(event);
    }
  }

  refresh(): void {
    this.kernel.refresh();
  }

  endWarmup(): void {
    this.kernel.endWarmup();
  }

  save(): KernelState {
    return { steps: this.steps, state: this.kernel.save() };
  }

  restore({ steps, state }: KernelState): void {
    this.steps = steps as number;
    this.kernel.restore(state as KernelState);
  }
}
