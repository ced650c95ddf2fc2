import { readList } from "../../input/arrays";
import { checkInteger, checkKeys } from "../../input/check";
import { InputError, show } from "../../input/errors";
import { readSampler } from "../../samplers/sampler";
import type { Space } from "../../spatial/space";
import { type Contrast, readContrasts } from "./design/contrasts";
import type { StmSampler } from "./sampling/chain";
import type { SingleSiteGibbs, StmOptions } from "./types";

export const OUTPUT_OPTIONS: readonly (keyof StmOptions)[] = [
  "sampler",
  "contrasts",
  "permutations",
  "trace",
];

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

export function readOutputSettings(
  options: StmOptions,
  space: Space,
  names: readonly string[],
): OutputSettings {
  const { permutations = 999 } = options;
  return {
    sampler: readStmSampler(options.sampler),
    contrasts: readContrasts(options.contrasts, names),
    permutations: checkInteger("permutations", permutations, { min: 0, max: MAX_PERMUTATIONS }),
    trace: readTrace(options.trace, space),
  };
}

function readStmSampler(sampler: StmOptions["sampler"]): StmSampler {
  if (sampler === undefined) return "collapsed";
  const kind = (sampler as SingleSiteGibbs | null)?.kind;
  if (kind !== "singleSiteGibbs") return readSampler("sampler", sampler);
  checkKeys("sampler", sampler, ["kind"]);
  return kind;
}

function readTrace(trace: StmOptions["trace"], { size }: Space): OutputSettings["trace"] {
  if (trace === undefined || trace === "all") return trace ?? "spread";
  if (typeof trace !== "object") {
    throw new InputError(`trace must be "all" or a list of locations, but is ${show(trace)}`);
  }
  return Array.from(readList("trace", trace), (location, i) =>
    checkInteger(`trace[${i}]`, location, { min: 0, below: size }),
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
