import type { Task } from "../../run/task";
import { sandwichTask } from "./results/sandwich";
import { stmChainTask } from "./sampling/chain";
import { tableTask } from "./tables/build";
import { flipTask } from "./testing/flips";
import { residualTask } from "./testing/residuals";
import { shuffleTask } from "./testing/shuffles";
import { smoothingTask } from "./testing/smoothing";
import { tfceTask } from "./testing/tfce";

/** What workers can do for this folder. */
export const STM_TASKS: readonly Task<never, unknown>[] = [
  tableTask,
  stmChainTask,
  sandwichTask,
  residualTask,
  smoothingTask,
  flipTask,
  shuffleTask,
  tfceTask,
];
