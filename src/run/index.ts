export type { Checkpoint } from "./checkpoint";
export type { FitBase, Progress, RunOptions, StageProgress, Warning, WorkerLike } from "./types";
