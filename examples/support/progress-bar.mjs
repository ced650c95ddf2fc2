const WIDTH = 30;

/** Options for any fit that show a bar, with the time remaining, for each stage of the work. */
export function progressBar({ chains = 4, stream = process.stderr } = {}) {
  const iterations = new Map();
  let current;

  function show(stage, share, resumed = 0) {
    const now = performance.now();
    if (current?.stage !== stage) current = { stage, began: now, shownAt: now, shown: 0 };
    // A terminal's line is redrawn; a log gets a new line now and then.
    const due = now - current.shownAt > (stream.isTTY ? 100 : 1000 + (now - current.began) / 10);
    if (current.shown === 1 || (!due && share < 1)) return;
    Object.assign(current, { shownAt: now, shown: share });

    const seconds = (now - current.began) / 1000;
    const left = clock((seconds * (1 - share)) / (share - resumed));
    const time =
      share === 1 ? `took ${clock(seconds)}` : share > resumed + 0.005 ? `${left} left` : "";
    const bar = "#".repeat(Math.floor(WIDTH * share)).padEnd(WIDTH, ".");
    const line = `${stage.padEnd(22)} [${bar}] ${String(Math.floor(100 * share)).padStart(3)}% ${time}`;
    stream.write(stream.isTTY ? `\r${line}\x1b[K${share === 1 ? "\n" : ""}` : `${line}\n`);
  }

  let [done, head] = [0, 0];
  return {
    onStage: ({ stage, done, total }) => show(stage, done / total),
    onProgress({ chain, iteration, total }) {
      // A chain's first report may include an earlier run's work, which says nothing of the pace.
      if (!iterations.has(chain)) head += iteration;
      done += iteration - (iterations.get(chain) ?? 0);
      iterations.set(chain, iteration);
      show("sampling", done / (chains * total), head / (chains * total));
    },
  };
}

function clock(seconds) {
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}
