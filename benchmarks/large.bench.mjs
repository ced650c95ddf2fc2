// A whole brain's worth of voxels, at default settings, with each run in a process of its own.
// Choose runs as voxels:workers, as in `npm run bench -- large 200000:1 200000:2`.
// --subjects, --warmup and --draws shorten them, and --against names a commit to run beside each.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { ball } from "./support/ball.mjs";
import { round, verdict } from "./support/measure.mjs";
import { loadRelease } from "./support/release.mjs";

const text = { type: "string" };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { subjects: text, warmup: text, draws: text, against: text, child: text },
});
const { against, child, ...given } = flags;
const { subjects = 200, ...length } = Object.fromEntries(
  Object.entries(given).map(([name, value]) => [name, Number(value)]),
);

async function measure(voxels, workers) {
  const { fitStm, lattice, simulateStm } = against
    ? (await loadRelease(against)).module
    : await import("ergodic");
  const { data } = simulateStm({ space: lattice(ball(voxels)), subjects, stream: true, seed: 1 });
  const start = performance.now();
  const elapsed = () => (performance.now() - start) / 1000;
  let [read, sampled] = [0, 0];
  const fit = await fitStm(data, {
    ...length,
    seed: 1,
    workers,
    onStage: ({ stage }) => stage === "images" && (read = elapsed()),
    onProgress: () => (sampled = elapsed()),
  });
  return {
    voxels,
    workers,
    seconds: round(elapsed()),
    cpuSeconds: round((process.cpuUsage().user + process.cpuUsage().system) / 1e6),
    reading: round(read),
    fitting: round(sampled - read),
    maps: round(elapsed() - sampled),
    // maxRSS is in units of 1,024 bytes, and covers the workers.
    peakGB: round((process.resourceUsage().maxRSS * 1024) / 1e9),
    rhatPassRate: Math.min(...fit.convergence.maps.map((map) => map.rhatPassRate)),
  };
}

function targets(runs) {
  const rows = [];
  const add = (what, value, target, met) =>
    rows.push({ what, value, target, verdict: verdict(met) });
  for (const run of runs) {
    const { voxels, workers, seconds, peakGB, rhatPassRate } = run;
    if (voxels === 200_000 && workers === 2 && Object.keys(given).length === 0) {
      add("minutes", round(seconds / 60), "under 3", seconds < 180);
      add("peak memory, GB", peakGB, "under 2", peakGB < 2);
      add("R-hat under 1.05, worst map", rhatPassRate, "0.99 or more", rhatPassRate >= 0.99);
    }
    const alone = runs.find((other) => other.voxels === voxels && other.workers === 1);
    if (alone && workers === 2) {
      const gain = alone.seconds / seconds;
      add(`two workers over one, ${voxels} voxels`, round(gain), "1.7 or more", gain >= 1.7);
    }
    const smaller = runs.find((other) => other.voxels < voxels && other.workers === workers);
    for (const key of smaller ? ["seconds", "peakGB"] : []) {
      const growth = run[key] / voxels / (smaller[key] / smaller.voxels);
      const what = `${key} a voxel, ${voxels} over ${smaller.voxels}`;
      add(what, round(growth), "1.25 or less", growth <= 1.25);
    }
  }
  return rows;
}

if (child) {
  console.log(JSON.stringify(await measure(...child.split(":").map(Number))));
} else {
  const chosen = positionals.length > 0 ? positionals : ["20000:1", "20000:2", "200000:2"];
  const passed = Object.entries(given).map(([name, value]) => `--${name}=${value}`);
  const runAll = (...more) =>
    chosen.map((run) => {
      console.log(
        `Fitting ${run.replace(":", " voxels on ")} workers, ${subjects} subjects`,
        ...more,
      );
      const command = [fileURLToPath(import.meta.url), `--child=${run}`, ...passed, ...more];
      return JSON.parse(
        execFileSync(process.execPath, command, { stdio: ["ignore", "pipe", "inherit"] }),
      );
    });
  const runs = runAll();
  console.table(runs);
  console.table(targets(runs));
  if (against) {
    await loadRelease(against);
    console.table(runAll(`--against=${against}`));
  }
}
