const BREATH_MILLISECONDS = 20;

/** Lets the event loop turn during long work on the calling thread. All such work goes through one. */
export class Pacer {
  private lastBreath = performance.now();

  /** @param ended Stops the work, which then fails with its reason. */
  constructor(private readonly ended?: AbortSignal) {}

  /** Lets timers and input through if they have waited long enough, and throws if cancelled. */
  async breathe(): Promise<void> {
    if (performance.now() - this.lastBreath >= BREATH_MILLISECONDS) {
      await nextTurn();
      this.lastBreath = performance.now();
    }
    this.throwIfEnded();
  }

  throwIfEnded(): void {
    if (this.ended?.aborted) throw this.ended.reason;
  }

  /** Does long work, and breathes wherever it yields. */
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
