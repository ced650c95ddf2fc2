/** The span of one run. Whatever ends it, a signal or a failed callback, ends all that it awaits. */
export class Lifetime {
  private readonly controller = new AbortController();
  private readonly outstanding = new Set<Promise<void>>();
  /** Aborts when the run ends, for whatever reason. */
  readonly signal = this.controller.signal;

  /** A callback that is silent once the run has ended. If its promise rejects, so does the run. */
  watch<Value>(callback: (value: Value) => unknown): (value: Value) => void {
    return (value) => {
      if (this.signal.aborted) return;
      const result = callback(value) as PromiseLike<unknown> | undefined;
      if (typeof result?.then !== "function") return;
      const settled: Promise<void> = Promise.resolve(result).then(
        () => void this.outstanding.delete(settled),
        (error) => this.controller.abort(error),
      );
      this.outstanding.add(settled);
    };
  }

  /** Starts `work` at once, and settles when it and the callbacks have, or as soon as cancelled. */
  async span<T>(cancel: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    const { controller, signal } = this;
    const onCancel = (): void => controller.abort(cancel?.reason);
    try {
      if (cancel?.aborted) throw cancel.reason;
      cancel?.addEventListener("abort", onCancel);
      return await new Promise<T>((resolve, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason));
        work()
          .then(async (result) => {
            await Promise.all(this.outstanding);
            resolve(result);
          })
          .catch(reject);
      });
    } finally {
      cancel?.removeEventListener("abort", onCancel);
      controller.abort(new Error("the run has ended"));
    }
  }
}
