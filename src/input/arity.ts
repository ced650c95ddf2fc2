import { InputError } from "./errors";

/** The error for an argument, counted from 1, that a function would ignore. */
export function unusedArgument(name: string, place: number): InputError {
  return new InputError(`${name} has no use for argument ${place}`);
}

/**
 * Refuses arguments past the `most` that a function uses; `undefined` counts as absent. Every public
 * function starts with this or {@link checkCallback}, given its `arguments`.
 */
export function checkArity(name: string, given: ArrayLike<unknown>, most: number): void {
  while (most < given.length) if (given[most++] !== undefined) throw unusedArgument(name, most);
}

/** The index in the last call that may have come from `Array.from`. */
let lastIndex = -1;

/**
 * {@link checkArity} for a function of one value or of none, which may be a callback. `map` passes a
 * value, its index and the list. `Array.from` passes no list, and is known by indices that count from 0.
 */
export function checkCallback(name: string, given: ArrayLike<unknown>, most = 1): void {
  if (given.length <= most || endsWithPlace(given, 0)) return;
  const index = given[1];
  if (given.length === 2 && (index === 0 || index === lastIndex + 1)) lastIndex = index;
  else checkArity(name, given, most);
}

/** Whether the argument at `place` is followed by its index and its list, and by no more. */
export function endsWithPlace(given: ArrayLike<unknown>, place: number): boolean {
  const index = given[place + 1],
    list = given[place + 2] as ArrayLike<unknown> | undefined;
  return (
    given.length === place + 3 &&
    typeof index === "number" &&
    index < (list?.length ?? 0) &&
    Object.is(list![index], given[place])
  );
}

/** Makes methods of an object, by default all its own, refuse more arguments than their `length`. */
export function guardMethods<T extends object>(
  name: string,
  object: T,
  keys = Object.keys(object),
): T {
  const members = object as Record<string, unknown>;
  for (const key of keys) {
    const method = members[key];
    if (typeof method !== "function") continue;
    const [label, most] = [`${name}.${key}`, method.length];
    const check = most <= 1 ? checkCallback : checkArity;
    members[key] = function (): unknown {
      check(label, arguments, most);
      return method.apply(object, arguments);
    };
  }
  return object;
}
