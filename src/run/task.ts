/**
 * A piece of work that any thread can do. Its input and output are plain data; input that holds a
 * function stays on the calling thread. Tasks that may reach a worker are listed in
 * `worker/tasks.ts`.
 *
 * A task yields every few milliseconds to tens of milliseconds, which is when progress is reported
 * and cancelling takes effect. It never changes its input.
 */
export interface Task<Input, Output> {
  readonly name: string;
  /** Yields how much is done so far, in the task's own units. */
  run(input: Input): Generator<number, Output, void>;
}

/** Memory that workers read without a copy where the platform allows, and ordinary memory elsewhere. */
export function sharedBuffer(bytes: number): ArrayBufferLike {
  return typeof SharedArrayBuffer === "function" && globalThis.crossOriginIsolated !== false
    ? new SharedArrayBuffer(bytes)
    : new ArrayBuffer(bytes);
}
