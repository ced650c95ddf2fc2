import * as families from "./families";
import type { Family } from "./family";
import type { ParameterTable } from "./parameters";

/** The function of each family, with the types of its parameters. */
export type FamilyFunctions = typeof families;

export type FamilyName = keyof FamilyFunctions;

/** Every family by its name, for code that treats them all alike. */
export const FAMILIES = families as unknown as Record<FamilyName, Family<ParameterTable>>;

/** A CommonJS module has a key `default` besides its exports. */
export const FAMILY_NAMES = Object.keys(families).filter(
  (key) => key !== "default",
) as FamilyName[];
