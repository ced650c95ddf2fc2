/** Thrown for input that cannot be used. The message names the argument, the index and the value. */
export class InputError extends Error {
  override name = "InputError";
  /** Stable, for programs, where the fault lies in a study and not in a call: "no-slope". */
  declare readonly code?: string;

  constructor(message: string, options?: { cause?: unknown; code?: string }) {
    super(message, options);
    if (options?.code) this.code = options.code;
  }
}

/** Whether `value` is an ndarray of stdlib's kind. It has a `length` too, but no elements by index. */
export function hasStrides(value: object): boolean {
  return "shape" in value && "strides" in value && !("stride" in value);
}

/** A short description of any value, for a message. */
export function show(value: unknown): string {
  if (typeof value === "string") {
    return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value);
  }
  if (typeof value === "function") return "a function";
  if (typeof value === "bigint") return `the bigint ${value}`;
  if (typeof value !== "object" || !value) return String(value);
  if (hasStrides(value)) {
    return "a stdlib view: pass { data, shape, offset, stride: x.strides }";
  }
  if ("length" in value) return `an array of length ${value.length}`;
  if (0 in value) return "an object with numbered keys, as from JSON";
  const kind = kindOf(value);
  if (kind === "Promise") return "a promise (await it)";
  return kind === "Object" ? "an object" : `${/^[AEI]/.test(kind) ? "an" : "a"} ${kind}`;
}

/** "Map", "Date", "Promise" and so on, in any realm. "Object" for a literal or a user's class. */
export function kindOf(value: unknown): string {
  return {}.toString.call(value).slice(8, -1);
}

/** The first few items, for a message: "a, b, c and 7 more". */
export function listSome(items: readonly unknown[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
