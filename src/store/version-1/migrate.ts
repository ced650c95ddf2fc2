import type { ChainState, Checkpoint } from "../../run/checkpoint";
import { withDraws } from "../../run/kept-draws";
import { CALLERS_OWN } from "../../run/resume";
import { EIV } from "./eiv";
import { SAMPLE } from "./sample";
import { STM } from "./stm";
import type { CheckpointV1, ColumnsV1, FitV1, ModelMigration } from "./types";

const MODELS: Record<string, ModelMigration> = { fitEiv: EIV, fitStm: STM, sample: SAMPLE };

/** Results stay as they are. Draws get names, positions leave the tuning, and that is dropped. */
export function migrateVersion1(stored: FitV1 | CheckpointV1): unknown {
  if (!("checkpoint" in stored)) return migrateRun(stored);
  const added = MODELS[stored.checkpoint.model].results?.(stored);
  return { ...stored, ...added, checkpoint: migrateRun(stored.checkpoint, stored) };
}

function migrateRun(run: CheckpointV1, fit?: FitV1): Checkpoint {
  const { model, seed, warmup, draws, chainNumbers, settings } = run;
  const migration = MODELS[model];
  const isOwn = JSON.stringify(settings.sampler).includes(JSON.stringify(CALLERS_OWN));
  return {
    model,
    fingerprints: migration.fingerprints(run),
    corrections: 0,
    options: { ...migration.options?.(run), ...run.options },
    ownOptions: isOwn ? { sampler: settings.sampler } : {},
    ...{ seed, warmup, draws, chainNumbers },
    chains: run.chains.map((_, index) => migrateChain(run, index, fit)),
  };
}

function migrateChain(run: CheckpointV1, index: number, fit?: FitV1): ChainState {
  const { chain, iteration, rng, kernel, statNames, draws } = run.chains[index];
  const migration = MODELS[run.model];
  const place = { chain, iteration, rng, ...migration.place(kernel) };
  const length = iteration - run.warmup;
  if (length <= 0) return withDraws(place, {}, {});
  const column = (j: number): Float64Array => draws.subarray(j * length, (j + 1) * length);
  const width = draws.length / length - statNames.length;
  const columns: ColumnsV1 = {
    width,
    all: draws.subarray(0, width * length),
    gather(count, chosen) {
      const values = new Float64Array(count * length);
      for (let i = 0; i < count; i++) values.set(column(chosen(i)), i * length);
      return values;
    },
  };
  const stats = Object.fromEntries(statNames.map((name, j) => [name, column(width + j)]));
  return withDraws(place, migration.draws(columns, run, index, fit), stats);
}
