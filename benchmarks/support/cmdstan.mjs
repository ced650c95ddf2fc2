// Compiles and runs the programs of benchmarks/stan with the CmdStan that CMDSTAN points to.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const run = promisify(execFile);
const home = process.env.CMDSTAN;
const benchmarks = fileURLToPath(new URL("..", import.meta.url));

/** Whether CmdStan is there. If not, says that its column is skipped. */
export function hasCmdStan() {
  if (home && existsSync(join(home, "makefile"))) return true;
  console.log("CmdStan is skipped: set CMDSTAN to its folder (conda-forge has it as cmdstan).");
  return false;
}

/**
 * Compiles benchmarks/stan/NAME.stan with CmdStan's default flags, once for each version of its
 * text. Returns `{ executable, compileSeconds }`.
 */
export async function compileStan(name) {
  const text = await readFile(join(benchmarks, "stan", `${name}.stan`), "utf8");
  const version = createHash("sha256").update(home).update(text).digest("hex").slice(0, 12);
  const executable = join(benchmarks, ".cache", version, basename(name).replaceAll("-", "_"));
  const record = `${executable}.json`;
  if (!existsSync(record)) {
    console.log(`Compiling ${name}.stan`);
    await mkdir(dirname(executable), { recursive: true });
    await writeFile(`${executable}.stan`, text);
    const make = ["make", "PRECOMPILED_HEADERS=true", ...condaCompiler(), executable];
    const seconds = await childCpuTime(make, { cwd: home });
    await writeFile(record, JSON.stringify({ compileSeconds: seconds }));
  }
  return { executable, ...JSON.parse(await readFile(record, "utf8")) };
}

/** conda's CmdStan links only with conda's compiler, which is in the folder above it. */
function condaCompiler() {
  const bin = dirname(home);
  const compiler = readdirSync(bin).find((file) => /-conda-.*-g\+\+$/.test(file));
  return compiler ? [`CXX=${join(bin, compiler)}`] : [];
}

/**
 * Samples a compiled program, one chain after another. Returns `{ draws, divergences, leapfrogs, seconds }`:
 * `draws.mu` is a scalar's chains and `draws.theta[i]` an element's (matrices by column), and
 * `seconds` is the CPU time of the whole processes, warm-up and output included. `settings` are
 * further words for CmdStan's `sample` method, such as `["adapt", "delta=0.95"]`, and `init` has
 * values to start from.
 */
export async function runStan({ executable }, data, options = {}) {
  const { seed = 1, chains = 4, warmup = 1000, draws = 1000, settings = [], init } = options;
  const cwd = await mkdtemp(join(tmpdir(), "ergodic-stan-"));
  try {
    const plain = (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value);
    await writeFile(join(cwd, "data.json"), JSON.stringify(data, plain));
    if (init) await writeFile(join(cwd, "init.json"), JSON.stringify(init, plain));
    const outputs = [];
    let seconds = 0;
    for (let id = 1; id <= chains; id++) {
      const method = ["sample", `num_warmup=${warmup}`, `num_samples=${draws}`, ...settings];
      if (init) method.push("init=init.json");
      const rest = `id=${id} random seed=${seed} data file=data.json output file=out.csv refresh=0`;
      seconds += await childCpuTime([executable, ...method, ...rest.split(" ")], { cwd });
      outputs.push(await readFile(join(cwd, "out.csv"), "utf8"));
    }
    return { ...readDraws(outputs), seconds };
  } finally {
    await rm(cwd, { recursive: true });
  }
}

function readDraws(outputs) {
  const tables = outputs.map((text) =>
    text
      .split("\n")
      .filter((line) => line && !line.startsWith("#"))
      .map((line) => line.split(",")),
  );
  const draws = {};
  let [divergences, leapfrogs] = [0, 0];
  tables[0][0].forEach((column, j) => {
    const chains = tables.map((rows) => Float64Array.from(rows.slice(1), (row) => Number(row[j])));
    const [name, index] = column.split(".");
    if (name === "divergent__") divergences = chains.flatMap((c) => [...c]).filter(Boolean).length;
    if (name === "n_leapfrog__") leapfrogs = chains.flatMap((c) => [...c]).reduce((a, b) => a + b);
    if (name.endsWith("__")) return;
    if (index) (draws[name] ??= []).push(chains);
    else draws[name] = chains;
  });
  return { draws, divergences, leapfrogs };
}

/** Node cannot read a child's CPU time, and CmdStan reports wall time; bash's `time` can. */
async function childCpuTime(command, options) {
  const script = 'TIMEFORMAT="%3U %3S"; time "$@"';
  const all = { maxBuffer: Infinity, ...options };
  const { stderr } = await run("bash", ["-c", `LC_ALL=C; ${script}`, "bash", ...command], all);
  const [user, system] = stderr.trim().split("\n").at(-1).split(" ").map(Number);
  return user + system;
}
