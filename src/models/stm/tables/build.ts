import { listSome } from "../../../input/errors";
import type { Run } from "../../../run/run";
import { sharedBuffer, type Task } from "../../../run/task";
import type { MaskedImage } from "../data/grid-values";
import { type Locations, logRatiosOf } from "../data/locations";
import type { StmLikelihood } from "../likelihood";
import type { Profiled } from "./profile";
import { BLOCK_SIZE, NODES, type Tables } from "./tables";
import { Tabulator } from "./tabulate";

interface BlockInput {
  likelihood: Profiled;
  logRatios: Float64Array;
}

interface BlockOutput extends Omit<Tables, "blocks"> {
  pieces: Float64Array;
  /** The locations whose series did not converge. */
  inaccurate: number[];
}

/** Tabulates one block of locations. */
export const tableTask: Task<BlockInput, BlockOutput> = {
  name: "stm-tables",
  *run({ likelihood, logRatios }) {
    const tabulator = new Tabulator(likelihood, logRatios);
    const tables: ReturnType<Tabulator["tabulate"]>[] = [];
    const start = new Int32Array(likelihood.size);
    let length = 0;
    for (let d = 0; d < likelihood.size; d++) {
      tables.push(tabulator.tabulate(d));
      start[d] = length;
      length += tables[d].pieces.length;
      if (d % 32 === 31) yield d;
    }
    const pieces = new Float64Array(sharedBuffer(8 * length));
    tables.forEach((table, d) => pieces.set(table.pieces, start[d]));
    return {
      pieces,
      start,
      peak: Float64Array.from(tables, (table) => table.peak),
      width: Float64Array.from(tables, (table) => table.width),
      inaccurate: tables.flatMap((table, d) => (table.isAccurate ? [] : d)),
    };
  },
};

/** Tabulates every location, on every core. */
export async function buildTables(
  likelihood: StmLikelihood,
  images: readonly MaskedImage[],
  locations: Locations,
  run: Pick<Run<unknown>, "each" | "warn">,
): Promise<Tables> {
  const { size } = likelihood;
  const tables: Tables = {
    blocks: [],
    start: new Int32Array(sharedBuffer(4 * size)),
    peak: new Float64Array(sharedBuffer(8 * size)),
    width: new Float64Array(sharedBuffer(8 * size)),
  };
  const inaccurate: number[] = [];
  await run.each({
    stage: "tables",
    task: tableTask,
    count: Math.ceil(size / BLOCK_SIZE),
    seconds: 5e-8 * size * images.length * (likelihood.fixedLambda ? 1 : NODES),
    input(block) {
      const [from, to] = [block * BLOCK_SIZE, Math.min(size, (block + 1) * BLOCK_SIZE)];
      const logRatios = logRatiosOf(images, locations, from, to);
      return { likelihood: sliceLikelihood(likelihood, from, to), logRatios };
    },
    output(result, block) {
      const from = block * BLOCK_SIZE;
      tables.blocks[block] = result.pieces;
      for (const key of ["start", "peak", "width"] as const) tables[key].set(result[key], from);
      for (const d of result.inaccurate) inaccurate.push(locations.usable[from + d]);
    },
  });
  if (inaccurate.length > 0) {
    inaccurate.sort((a, b) => a - b);
    run.warn({
      code: "inaccurate-tables",
      message:
        `At ${inaccurate.length} locations (${listSome(inaccurate)}) the likelihood is too rough ` +
        "in lambda to interpolate, as when values have almost no noise. Their posteriors are " +
        "approximate; fix lambda, or narrow lambdaRange.",
    });
  }
  return tables;
}

/** A copy of the likelihood of some locations, small enough to send to a worker. */
function sliceLikelihood(whole: StmLikelihood, from: number, to: number): Profiled {
  return {
    p: whole.p,
    design: whole.design,
    randomIntercept: whole.randomIntercept,
    tuning: whole.tuning,
    lambdaRange: whole.lambdaRange,
    size: to - from,
    level: whole.level.slice(from, to),
    logStretch: whole.logStretch.slice(from, to),
    tilt: whole.tilt.slice(from, to),
    count: whole.count.slice(from, to),
    fixedLambda: whole.fixedLambda?.slice(from, to),
    tauRate: whole.tauRate.slice(from, to),
  };
}
