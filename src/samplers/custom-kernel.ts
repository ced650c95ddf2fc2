import { copyOf } from "../input/plain";
import { checkFunction } from "../input/check";
import { InputError } from "../input/errors";
import type { Kernel, KernelContext, KernelState, Stats } from "./kernel";
import type { CustomSampler } from "./sampler";

const OPTIONAL_METHODS = ["refresh", "endWarmup", "save", "restore"] as const;
const NO_STATS: Stats = {};

/** Completes a caller's kernel, which may have nothing but `step`. */
export class CustomKernel implements Kernel {
  private own: ReturnType<CustomSampler["createKernel"]>;

  constructor(
    private readonly sampler: CustomSampler,
    private readonly context: KernelContext,
  ) {
    const own = sampler.createKernel(context);
    checkFunction("the step of the kernel that createKernel returns", own?.step);
    for (const method of OPTIONAL_METHODS) {
      if (own[method] !== undefined) checkFunction(`the kernel's ${method}`, own[method]);
    }
    if (!own.save !== !own.restore) {
      throw new InputError("a kernel must have both save and restore, or neither");
    }
    this.own = own;
  }

  get stats(): Stats {
    return this.own.stats ?? NO_STATS;
  }

  step(): void {
    this.own.step();
  }

  /** Building the kernel afresh is sure to drop whatever it cached, but also all that it learnt. */
  refresh(): void {
    if (this.own.refresh) this.own.refresh();
    else if (!this.own.endWarmup && !this.own.save) this.rebuild();
    else {
      throw new InputError(
        "a kernel that has endWarmup or save needs refresh too, to be a block of gibbs: it must " +
          "recompute any log density that it keeps, since other blocks change it",
      );
    }
  }

  endWarmup(): void {
    this.own.endWarmup?.();
  }

  save(): KernelState {
    return copyOf(this.own.save?.() ?? {});
  }

  restore(state: KernelState): void {
    if (this.own.endWarmup && !this.own.restore) {
      throw new InputError(
        "a kernel that has endWarmup needs save and restore too, for resume, onCheckpoint or " +
          "targetEss: what it learnt in warm-up would be lost",
      );
    }
    this.rebuild();
    this.own.restore?.(copyOf(state));
  }

  private rebuild(): void {
    this.own = this.sampler.createKernel(this.context);
  }
}
