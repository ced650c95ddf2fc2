export type {
  Checkpoint,
  FitBase,
  Progress,
  RunOptions,
  StageProgress,
  Warning,
  WorkerLike,
} from "./types";
