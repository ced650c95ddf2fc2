/** Thrown for input that cannot be used. The message names the argument, the index and the value. */
export class InputError extends Error {
  override name = "InputError";
}

/** A short description of any value, for a message. */
export function show(value: unknown): string {
  if (typeof value === "string") {
    return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value);
  }
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  return "length" in value ? `an array of length ${String(value.length)}` : "an object";
}

/** The first few items, for a message: "a, b, c and 7 more". */
export function listSome(items: readonly unknown[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
