import { readList, type Vector } from "../../input/arrays";
import { checkInteger, checkKeys } from "../../input/check";
import { InputError, show } from "../../input/errors";
import { anInteger, checkedLater, type OptionTable, pickOptions } from "../../input/options";
import type { RunOptions } from "../../run/types";
import { readSampler, type Sampler } from "../../samplers/sampler";
import type { Space } from "../../spatial/space";
import { type Contrast, type Contrasts, readContrasts } from "./design/contrasts";
import type { StmSampler } from "./sampling/chain";
import type { SingleSiteGibbs, StmModelOptions, StmOptions } from "./types";

/** How the model is sampled and what is kept of it, checked and with defaults filled in. */
export interface OutputSettings {
  sampler: StmSampler;
  contrasts: Contrast[];
  permutations: number;
  trace: number[] | "all" | "spread";
}

const MAX_PERMUTATIONS = 1_000_000;

/** The most locations that are traced by default. */
const MAX_TRACED = 1024;

export const OUTPUT_OPTIONS = {
  sampler: { check: readStmSampler },
  contrasts: { check: checkedLater<Contrasts> },
  permutations: { check: anInteger({ min: 0, max: MAX_PERMUTATIONS }), default: 999 },
  trace: { check: readTrace },
} satisfies OptionTable<Omit<StmOptions, keyof StmModelOptions | keyof RunOptions>>;

export function readOutputSettings(
  options: StmOptions,
  { size }: Space,
  names: readonly string[],
): OutputSettings {
  const settings = pickOptions(options, OUTPUT_OPTIONS);
  const { sampler = "collapsed", trace = "spread", permutations } = settings;
  if (typeof trace !== "string") {
    trace.forEach((location, i) => checkInteger(`trace[${i}]`, location, { below: size }));
  }
  return { sampler, contrasts: readContrasts(settings.contrasts, names), permutations, trace };
}

function readStmSampler(name: string, sampler: SingleSiteGibbs | Sampler): StmSampler {
  const kind = (sampler as SingleSiteGibbs | null)?.kind;
  if (kind !== "singleSiteGibbs") return readSampler(name, sampler);
  checkKeys(name, sampler, ["kind"]);
  return kind;
}

function readTrace(name: string, trace: Vector | "all"): number[] | "all" {
  if (trace === "all") return trace;
  if (typeof trace !== "object") {
    throw new InputError(`${name} must be "all" or a list of locations, but is ${show(trace)}`);
  }
  return Array.from(readList(name, trace), (location, i) =>
    checkInteger(`${name}[${i}]`, location, { min: 0 }),
  );
}

/** The locations to trace. A small space has all of them traced, so that traces and maps line up. */
export function tracedLocations(
  trace: OutputSettings["trace"],
  { size }: Space,
  usable: Int32Array,
): Int32Array {
  if (typeof trace !== "string") return Int32Array.from(trace);
  if (trace === "all" || size <= MAX_TRACED) return new Int32Array(size).map((_, d) => d);
  const count = Math.min(MAX_TRACED, usable.length);
  return new Int32Array(count).map(
    (_, i) => usable[Math.floor(((i + 0.5) * usable.length) / count)],
  );
}
