import { readFileSync } from "node:fs";
import { rhat } from "../../src/diagnostics/rhat";
import { readTable } from "../../src/io";
import { compareMethods } from "../../src/models/eiv";
import { codes, fit } from "../models/eiv/support";
import { publicData } from "../support/public-data";

const read = (name) => readTable(readFileSync(publicData(`eiv/${name}.csv`), "utf8"));
const pairs = (table, x, y, group) => ({
  x: table.numbers(x),
  y: table.numbers(y),
  group: table.text(group),
});
const oximeter = (method) =>
  pairs(
    read("oximeters").filter((row) => row.method === method),
    "spo2_method",
    "spo2_masimo",
    "subject",
  );
const ferritin = () => pairs(read("ferritin"), "old_lot", "new_lot", "period");
const scans = () => pairs(read("dti_repeat_scans"), "fa_visit1", "fa_visit2", "subject");

test.each([
  ["oximeters", () => oximeter("3900p"), ["line-misfit", "not-linear"]],
  ["ferritin", ferritin, []],
  ["repeat scans", scans, ["rows-left-out"]],
])("%s converges, and its known quirks are warned of", async (_, data, expected) => {
  const result = await fit(data());
  expect(rhat(result.draws.slope)).toBeLessThan(1.01);
  expect(codes(result)).toEqual(expected);
});

test("logarithms even out ferritin's noise", async () => {
  expect(codes(await fit(ferritin(), { transform: "log" }))).toEqual([]);
});

test("the oximeter with most scatter about the reference ranks last", async () => {
  const { y, group } = oximeter("3900p");
  const methods = Object.fromEntries(
    ["3900p", "nellcor_a", "nellcor_b"].map((m) => [m, oximeter(m).x]),
  );
  const { table } = await compareMethods(
    { reference: y, methods, group },
    { seed: 1, onWarning() {} },
  );
  expect(table[2].method).toBe("nellcor_a");
  expect(table[2].rmsError).toBe(Math.max(...table.map((row) => row.rmsError)));
});
