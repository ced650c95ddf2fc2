import { interval } from "./interval";
import { ordered } from "./ordered";
import { simplex } from "./simplex";
import type { Support } from "./support";

/** Every support, by the name that a traced model knows it by. */
export const SUPPORTS = { interval, ordered, simplex } satisfies Record<string, Support>;

export type SupportName = keyof typeof SUPPORTS;
