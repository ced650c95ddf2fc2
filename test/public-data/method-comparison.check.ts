import { readFileSync } from "node:fs";
import { readTable } from "../../src/io";
import { agreement, biasAt, compareMethods, fitEiv, passingBablok } from "../../src/models/eiv";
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

test.each([
  ["creatinine", "creatinine", "mcr_deming_jackknife"],
  ["plvol", "plvol", "mcr_deming_jackknife"],
  ["ox", "ox", "deming_on_item_means"],
  ["fat", "fat_subcutaneous", "deming_on_item_means"],
  ["pefr", "pefr", "deming_on_item_means"],
])("the bias at %s's decision levels is that of mcr's Deming line", async (name, file, key) => {
  const options = { errors: { ratio: 1 }, robust: false, seed: 1, workers: 0, ...quiet };
  const fit = await fitEiv(pairs(file, expected[name]), options);
  for (const [level, [estimate, lower, upper]] of Object.entries(expected[name][key].bias)) {
    const [{ bias }] = biasAt(fit, { reference: "x", levels: [Number(level)] });
    expect(Math.abs(bias - estimate)).toBeLessThan((upper - lower) / 3.92 / 2);
  }
});

test("the oximeters' joint fit converges, and finds that the two Nellcors share errors", async () => {
  const table = readTable(readFileSync(publicData("eiv/oximeters.csv"), "utf8"));
  const names = ["3900p", "nellcor_a", "nellcor_b"];
  const parts = names.map((name) => table.filter((row) => row.method === name));
  const data = {
    reference: parts[0].numbers("spo2_masimo"),
    methods: Object.fromEntries(names.map((name, m) => [name, parts[m].numbers("spo2_method")])),
    group: parts[0].text("subject"),
  };
  const found = await compareMethods(data, { errors: "joint", seed: 1, workers: 0, ...quiet });
  const codes = found.warnings.map(({ code }) => code);
  expect(codes.filter((code) => /rhat|ess|related/.test(code))).toEqual(["related-errors"]);
  expect(found.unrelatedErrors.between).toEqual(["nellcor_a", "nellcor_b"]);
  const noisiest = found.table.reduce((a, b) => (b.sigmaX > a.sigmaX ? b : a));
  expect([noisiest.method, found.table[2].method]).toEqual(["nellcor_a", "nellcor_a"]);
});
