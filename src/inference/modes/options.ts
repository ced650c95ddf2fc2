import { checkObject } from "../../input/check";
import { anInteger, type OptionTable, type Settings } from "../../input/options";
import { EVALUATOR_OPTION } from "../../run/evaluator-option";
import { Lifetime } from "../../run/lifetime";
import { Pacer } from "../../run/pacer";
import { RUN_OPTIONS } from "../../run/settings";
import type { RunOptions, Warning } from "../../run/types";
import type { NamedStart } from "../starts";

/** The options of {@link findMode}. */
export interface ModeOptions extends Pick<RunOptions, "seed" | "signal" | "onWarning"> {
  /** Values to start from, by parameter. Others start at random. */
  init?: NamedStart;
  /** How many starts to climb from: 8 by default, or 1 with `init`. */
  starts?: number;
  /** The most steps of one climb: 5,000 by default. */
  maxIterations?: number;
  /** As for `sample`. */
  evaluator?: "auto" | "javascript";
}

function checkInit(name: string, init: NamedStart): NamedStart {
  checkObject(name, init, "an object of values by parameter");
  return init;
}

export const MODE_OPTIONS = {
  init: { check: checkInit },
  starts: {
    check: anInteger({ min: 1, max: 1000 }),
    defaultFrom: ({ init }: ModeOptions): number => (init ? 1 : 8),
  },
  maxIterations: { check: anInteger({ min: 1 }), default: 5000 },
  evaluator: EVALUATOR_OPTION,
  seed: RUN_OPTIONS.seed,
  signal: RUN_OPTIONS.signal,
  onWarning: RUN_OPTIONS.onWarning,
} satisfies OptionTable<ModeOptions>;

/** Does the work on this thread, where it can be cancelled, and then tells the caller its warnings. */
export function perform<Result extends { warnings: Warning[] }>(
  { signal, onWarning }: Settings<typeof MODE_OPTIONS>,
  work: Generator<void, Result>,
): Promise<Result> {
  const life = new Lifetime();
  const warn = life.watch(onWarning);
  return life.span(signal, async () => {
    const result = await new Pacer(life.signal).pace(work);
    result.warnings.forEach(warn);
    return result;
  });
}
