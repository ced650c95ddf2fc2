import type { Task } from "../../run/task";

/** What workers can do for this folder. */
export const STM_TASKS: readonly Task<never, unknown>[] = [];
