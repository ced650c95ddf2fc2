import {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkKeys,
  checkNumber,
  type Limits,
} from "./check";

/** Refuses a bad value by `name`, and returns a good one in the form that inner code uses. */
export interface Check<Given, Value = Given> {
  (name: string, value: Given): Value;
  /** Only for the type checker, so that a check cannot allow more than its option's type does. */
  readonly allows?: Given;
}

/** An option's check and its default. Defaults pass through the check too. */
interface Option<Given, Options> {
  check: Check<Given, unknown>;
  default?: Given;
  /** A default that depends on other options. Those declared earlier have passed their checks. */
  defaultFrom?: (options: Options) => Given;
}

/**
 * One declaration for each key of an options type. Write `{ ... } satisfies OptionTable<Options>`,
 * and a missing key, an extra key, or a check or default of the wrong type does not compile.
 */
export type OptionTable<Options> = {
  [Key in keyof Options as Key]-?: Option<Exclude<Options[Key], undefined>, Options> &
    (object extends Pick<Options, Key> ? { required?: never } : { required: true });
};

type AnyTable = Record<
  string,
  {
    check: (name: string, value: never) => unknown;
    default?: unknown;
    defaultFrom?: (options: never) => unknown;
    required?: true;
  }
>;
type Certain = { default: unknown } | { defaultFrom: unknown } | { required: true };

/** What {@link readOptions} returns for a table: checked values, with the defaults filled in. */
export type Settings<Table extends AnyTable> = {
  -readonly [Key in keyof Table as Table[Key] extends Certain ? Key : never]: ReturnType<
    Table[Key]["check"]
  >;
} & {
  -readonly [Key in keyof Table as Table[Key] extends Certain ? never : Key]?: ReturnType<
    Table[Key]["check"]
  >;
};

/**
 * Checks an object against its table, and refuses other keys. `undefined` counts as absent.
 *
 * @param name What messages call the object.
 * @param prefix What they put before each key.
 */
export function readOptions<Table extends AnyTable>(
  name: string,
  given: unknown,
  table: Table,
  prefix = "",
): Settings<Table> {
  checkKeys(name, given, Object.keys(table));
  return pickOptions(given as object, table, prefix);
}

/** {@link readOptions} for one part of an object whose keys are already checked. */
export function pickOptions<Table extends AnyTable>(
  given: object,
  table: Table,
  prefix = "",
): Settings<Table> {
  const settings: Record<string, unknown> = {};
  for (const [key, option] of Object.entries(table)) {
    let value = (given as Record<string, unknown>)[key];
    if (value === undefined) {
      value = option.defaultFrom ? option.defaultFrom(given as never) : option.default;
    }
    if (value !== undefined || option.required) {
      settings[key] = option.check(prefix + key, value as never);
    }
  }
  return settings as Settings<Table>;
}

/** The check of a finite number. */
export function aNumber(limits?: Limits): Check<number> {
  return (name, value) => checkNumber(name, value, limits);
}

/** The check of a whole number. */
export function anInteger(limits?: Limits): Check<number> {
  return (name, value) => checkInteger(name, value, limits);
}

/** The check of true or false. */
export const aBoolean: Check<boolean> = checkBoolean;

/** Stands in for a check that needs other values, and so follows the table's. */
export function checkedLater<Given>(_: string, value: Given): Given {
  return value;
}

/** The check of a choice. */
export function oneOf<const Choices extends readonly unknown[]>(
  ...choices: Choices
): Check<Choices[number]> {
  return (name, value) => checkChoice(name, value, choices);
}

/** The check of an option that is itself an object of options, such as `priors`. */
export function anObject<Table extends AnyTable>(
  table: Table,
): (name: string, value: object) => Settings<Table> {
  return (name, value) => readOptions(name, value, table, `${name}.`);
}
