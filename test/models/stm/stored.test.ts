import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findClusters, loadFit, predictMedian } from "../../../src";
import { plotSlices } from "../../../src/plot";
import { age, images } from "../../fixtures/format-1/data.json";

test.each(["stm", "more/stm-uncovered"])(
  "version 1's %s still predicts, lists and plots",
  async (name) => {
    const fit = loadFit(readFileSync(join(__dirname, `../../fixtures/format-1/${name}.fit`)));
    const middle = age.reduce((sum, years) => sum + years) / age.length;
    const values = images.map(([y]) => y + (name === "stm" ? 0 : 100)).sort((a, b) => a - b);
    const [predicted] = predictMedian(fit, { age: middle });
    expect(predicted).toBeGreaterThan(values[3]);
    expect(predicted).toBeLessThan(values[12]);

    const maps = fit.maps.beta.age;
    const [{ z }] = findClusters(fit.space, maps, { by: "p", threshold: 0.999 });
    expect(Math.abs(z)).toBe(Math.max(...maps.z.map(Math.abs)));
    expect(() => findClusters(fit.space, maps, { by: "pFdr" })).toThrow(/pFdr/);
    expect(await plotSlices(fit.space, maps)).toContain("<svg");
  },
);
