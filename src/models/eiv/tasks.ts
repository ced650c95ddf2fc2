import type { Task } from "../../run/task";
import { eivChain } from "./chain";
import { jointChain } from "./joint/chain";

/** What workers can do for this folder. */
export const EIV_TASKS: readonly Task<never, unknown>[] = [eivChain, jointChain];
