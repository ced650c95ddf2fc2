import { copyOf } from "../../input/plain";
import type { Kernel, KernelState, Stats, TunableKernel } from "../kernel";

/** Learns a kernel's tuning in warm-up. It holds the kernel, which knows nothing of it. */
export interface Adaptation<State extends KernelState = KernelState> {
  /** Makes first guesses, before the first step. Where no warm-up follows, they have to last. */
  start?(warmupFollows: boolean): void;
  /** Takes one step of the kernel, and retunes the kernel by what that showed. */
  step(): void;
  /** Gives the kernel the tuning that it will keep. */
  finish(): void;
  /** A copy of all that further learning depends on, but for the kernel's tuning. */
  save(): State;
  restore(state: State): void;
}

interface AdaptiveState<Tuning> extends KernelState {
  started: boolean;
  tuning: Tuning;
  /** Only during warm-up. */
  adaptation?: KernelState;
}

/** A kernel whose steps go through an adaptation until warm-up ends, and are its own after that. */
export class AdaptiveKernel<Tuning> implements Kernel {
  private started = false;
  private adapting = true;

  constructor(
    private readonly kernel: TunableKernel<Tuning>,
    private readonly adaptation: Adaptation,
  ) {}

  get stats(): Stats {
    return this.kernel.stats;
  }

  step(): void {
    if (!this.started) {
      this.adaptation.start?.(this.adapting);
      this.started = true;
    }
    if (this.adapting) this.adaptation.step();
    else this.kernel.step();
  }

  refresh(): void {
    this.kernel.refresh();
  }

  endWarmup(): void {
    if (this.adapting) this.adaptation.finish();
    this.adapting = false;
  }

  save(): AdaptiveState<Tuning> {
    return {
      started: this.started,
      tuning: copyOf(this.kernel.tuning),
      ...(this.adapting && { adaptation: this.adaptation.save() }),
    };
  }

  restore(state: KernelState): void {
    const { started, tuning, adaptation } = state as AdaptiveState<Tuning>;
    this.started = started;
    this.adapting = adaptation !== undefined;
    this.kernel.tuning = copyOf(tuning);
    if (adaptation) this.adaptation.restore(adaptation);
    this.kernel.refresh();
  }
}
