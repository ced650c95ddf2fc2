export type { Checkpoint, FitBase, Progress, RunOptions, StageProgress, Warning } from "./types";
