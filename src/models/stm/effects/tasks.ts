import type { Task } from "../../../run/task";
import { smoothTask } from "./scores";
import { flipTask } from "./sign-flips";

/** What workers can do for the effect maps. */
export const EFFECT_TASKS: readonly Task<never, unknown>[] = [smoothTask, flipTask];
