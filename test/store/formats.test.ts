// Files that format version 1 wrote. They must open, and carry on, in every later release.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadFit, summarize } from "../../src";
import { storedRuns } from "../fixtures/format-1/runs";
import written from "../fixtures/format-1/written.json";

const open = (file) => loadFit(readFileSync(join(__dirname, "fixtures/format-1", file)));
const onWarning = () => {};

/** Every key's path, and the sum of all finite numbers: what a reader that lost something changes. */
function inventory(value, path = "", found = { paths: new Set(), sum: 0 }) {
  if (Number.isFinite(value)) found.sum += value;
  if (typeof value !== "object" || value === null) return found;
  for (const [key, item] of Object.entries(value)) {
    const inner = "length" in value ? path : `${path}.${key}`;
    found.paths.add(inner);
    inventory(item, inner, found);
  }
  return found;
}

describe.each(Object.entries(storedRuns))("%s", (name, { fit, data }) => {
  test("the fit opens whole", () => {
    const results = { ...open(`${name}.fit`), checkpoint: undefined };
    const { paths, sum } = inventory(results);
    expect([...paths]).toEqual(expect.arrayContaining(written[name].paths));
    expect(sum).toBe(written[name].sum);
  });

  test("the fit extends, and keeps its draws", async () => {
    const stored = open(`${name}.fit`);
    const longer = await fit(data, { resume: stored, draws: 30, onWarning });
    const first = (tree) =>
      JSON.stringify(tree, (_, x) => (ArrayBuffer.isView(x) ? [...x].slice(0, 20) : x));
    expect(first(longer.draws)).toBe(first(stored.draws));
    expect(longer.checkpoint.chains.map((chain) => chain.iteration)).toEqual([70, 70]);
  });

  test("a checkpoint from warm-up carries on to the stored fit", async () => {
    const resumed = await fit(data, { resume: open(`${name}.checkpoint`), onWarning });
    const rows = summarize(resumed.draws);
    summarize(open(`${name}.fit`).draws).forEach(({ mean }, i) => {
      expect(Math.abs(rows[i].mean - mean)).toBeLessThanOrEqual(1e-4 * Math.abs(mean));
    });
  });
});
