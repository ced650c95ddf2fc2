import { InputError } from "./errors";

/** Refuses arguments past the `most` that a function uses. `undefined` counts as absent. */
export function checkArity(name: string, given: ArrayLike<unknown>, most: number): void {
  for (let i = most; i < given.length; i++) {
    if (given[i] !== undefined) throw new InputError(`${name} has no use for argument ${i + 1}`);
  }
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
