import { readFileSync } from "node:fs";
import { readTable } from "../../src/io";
import { agreement, passingBablok } from "../../src/models/eiv";
import { publicData } from "../support/public-data";

const text = (name) => readFileSync(publicData(`eiv/method-comparison/${name}`), "utf8");
const expected = JSON.parse(text("expected.json"));
const quiet = { onWarning() {} };

function pairs(file, { x, y }) {
  const table = readTable(text(`${file}.csv`));
  const data = { x: table.numbers(x), y: table.numbers(y) };
  return file === "creatinine" ? data : { ...data, item: table.text("item") };
}

const creatinine = pairs("creatinine", expected.creatinine);
const slipped = { ...creatinine, y: Float64Array.from(creatinine.y).with(0, 7.9) };

test.each([
  ["creatinine", creatinine, expected.creatinine.mcr_passing_bablok_bootstrap],
  ["creatinine with a slip", slipped, expected["creatinine_row0_plasma_7.9"].PaBa],
  ["plvol", pairs("plvol", expected.plvol), expected.plvol.mcr_passing_bablok_bootstrap],
])("Passing-Bablok on %s is within half a standard error of mcr's bootstrap", (_, data, inR) => {
  const found = passingBablok(data, quiet);
  for (const name of ["slope", "intercept"]) {
    const [estimate, lower, upper] = inR[name];
    const se = (upper - lower) / 3.92;
    expect(Math.abs(found[name].estimate - estimate)).toBeLessThan(0.01 * se);
    expect(Math.abs(found[name].lower - lower)).toBeLessThan(se / 2);
    expect(Math.abs(found[name].upper - upper)).toBeLessThan(se / 2);
  }
});

test.each([
  ["ox", "ox", "x"],
  ["fat", "fat_subcutaneous", "x"],
  ["pefr", "pefr", "y"],
])("the limits of agreement on %s are those of MethComp", (name, file, reference) => {
  const [{ Mean, Lower, Upper }] = expected[name]["BA.est"].LoA_2sd;
  // MethComp's limits are at 2 sds.
  const found = agreement(pairs(file, expected[name]), { reference, coverage: 0.9544997 });
  for (const [key, value] of Object.entries({ bias: Mean, lowerLimit: Lower, upperLimit: Upper })) {
    const { estimate, lower, upper } = found[key];
    expect(Math.abs(estimate - value)).toBeLessThan((upper - lower) / 3.92 / 2);
  }
});
