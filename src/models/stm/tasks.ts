import type { Task } from "../../run/task";
import { EFFECT_TASKS } from "./effects/tasks";
import { stmChainTask } from "./sampling/chain";
import { tableTask } from "./tables/build";

/** What workers can do for this folder. */
export const STM_TASKS: readonly Task<never, unknown>[] = [
  tableTask,
  stmChainTask,
  ...EFFECT_TASKS,
];
