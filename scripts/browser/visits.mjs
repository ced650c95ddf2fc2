// What people do on the example's page, and what they must then see. Each takes a Visitor.
import assert from "node:assert/strict";
import { agreement, biasAt, createRng, fitEiv, quantiles } from "ergodic";
import { readTable } from "ergodic/io";

/** Rows of [sample, x, y], with y = 3 + slope x but for errors. Each sample has `replicates` rows. */
function simulate(slope, { samples = 30, replicates = 1 } = {}) {
  const rng = createRng(3);
  const read = (level) => Math.round(100 * (level + rng.normal())) / 100;
  return Array.from({ length: samples }, (_, i) => {
    const level = 20 + 150 * rng.uniform();
    return Array.from({ length: replicates }, () => [
      `S${i}`,
      read(level),
      read(3 + slope * level),
    ]);
  }).flat();
}

const NAMES = ["sample", "old", "new"];
const csv = (rows, delimiter = ",") => rows.map((row) => `${row.join(delimiter)}\r\n`).join("");
const study = (slope) => csv([NAMES, ...simulate(slope)]);

function assertNear(found, expected, tolerance) {
  assert.ok(Math.abs(found - expected) <= tolerance, `${found} is not near ${expected}`);
}

const assertSlope = ({ Slope }, slope) => assertNear(Slope[0], slope, 0.03);

export async function neverShowsAStaleResult(visitor) {
  await visitor.isTold(/Choose a file first/, "Fit");
  await visitor.choose("assay.csv", study(2.05));
  assertSlope(await visitor.fit(), 2.05);

  await visitor.choose("assay.csv", study(1.05));
  await visitor.seesNoResult();
  assertSlope(await visitor.fit(), 1.05);

  for (const change of [{ levels: ["50"] }, { scale: "percent" }, { seed: "2" }, { x: "new" }]) {
    await visitor.fit();
    await visitor.set(change);
    await visitor.seesNoResult();
  }
  await visitor.isTold(/"new" is chosen twice/, "Fit");
  await visitor.set({ y: "old" });
  assertSlope(await visitor.fit(), 1 / 1.05);

  await visitor.choose("notes.pdf", "%PDF-1.7");
  await visitor.isTold(/is a PDF/);
  await visitor.isTold(/is a PDF/, "Fit");

  await visitor.choose("assay.csv", study(1.05));
  await new Promise((resolve) => setTimeout(resolve, 1000));
  visitor.write("assay.csv", study(2.05));
  await visitor.isTold(/assay.csv has changed.*Choose it again/, "Fit");
}

export async function dropsAFitWhoseInputsChange(visitor) {
  const { page } = visitor;
  await visitor.choose("assay.csv", study(1.05));
  // The seed changes once the chains have run, while the figures wait for Plot to load.
  const loading = new Promise((resolve) => page.route("**/plot-*.js", resolve));
  await visitor.press("Fit");
  const route = await loading;
  await visitor.set({ seed: "7" });
  await route.continue();
  await page.waitForTimeout(2000);
  await visitor.seesNoResult();

  await visitor.set({ study: "images" });
  for (const stop of [() => visitor.press("Cancel"), () => visitor.set({ seed: "8" })]) {
    await visitor.press("Fit");
    await page.waitForSelector("#progress[value]");
    const ends = page.workers().map((worker) => worker.waitForEvent("close"));
    assert.ok(ends.length > 0, "the fit runs on Web Workers");
    await stop();
    await Promise.all(ends);
    await visitor.seesNoResult();
  }
}

export async function agreesWithNode(visitor) {
  const rows = simulate(1.05, { replicates: 2 }).map((row, i) => [...row, `site ${(i >> 1) % 3}`]);
  const [item, x, y, group] = [0, 1, 2, 3].map((column) => rows.map((row) => row[column]));
  await visitor.choose("replicates.csv", csv([[...NAMES, "site"], ...rows]));
  await visitor.set({ group: "sample" });
  await visitor.isTold(/choose that column under Item/, "Fit");

  await visitor.set({ item: "sample", group: "site", levels: ["50,5", "400"] });
  const shown = await visitor.fit();
  const fit = await fitEiv({ x, y, item, group }, { seed: 1, onWarning() {} });
  const limits = agreement({ x, y, item, group }, { reference: "x", onWarning() {} });
  const biases = biasAt(fit, { reference: "x", levels: [0, 50.5] });
  const [intercept, bias] = biases.map(({ bias, lower, upper }) => [bias, lower, upper]);
  const expected = {
    Slope: quantiles(fit.draws.slope, [0.5, 0.025, 0.975]),
    Intercept: intercept,
    "Bias at 50.5": bias,
    "Mean difference": Object.values(limits.bias),
    "Lower limit of agreement": Object.values(limits.lowerLimit),
    "Upper limit of agreement": Object.values(limits.upperLimit),
  };
  // Engines round exp and log differently, so chains may part. A 90% interval is further off.
  for (const [name, values] of Object.entries(expected)) {
    values.forEach((value, i) => assertNear(shown[name][i], value, (values[2] - values[1]) / 20));
  }
  assertNear(shown.Intercept[0], 3, 1);
  assert.match((await visitor.warnings()).join(), /level 400 is beyond the data/);

  const figures = await visitor.figures();
  const page = await visitor.page.textContent("#result");
  assert.deepEqual([...new Set([page, ...figures].join().match(/\b\d\d%/g))], ["95%"]);
  assert.match(figures[0], />old<\/text>.*>new<\/text>/);
  for (const figure of figures.slice(1)) assert.match(figure, />new − old</);
  await visitor.fitsScreen("replicates");
}

export async function saysWhatIsNoTable(visitor) {
  const png = await visitor.page.screenshot({ clip: { x: 0, y: 0, width: 200, height: 200 } });
  const letter =
    "Dear colleague,\n\nWe ran 40 samples, twice each, on 3 May.\nYours,\nThe laboratory\n";
  for (const [name, content, message] of [
    ["gel.png", png, /is a picture, not a table/],
    ["letter.docx", "PK\x03\x04", /is a letter.*not a table/],
    ["results.xlsx", "PK\x03\x04", /is a workbook.*save the sheet.*as CSV/],
    ["letter.txt", letter, /not a table.*letter/],
    ["gel.csv", png, /not a table/],
    ["report.csv", "%PDF-1.7\n1 0 obj\n", /not a table.*PDF/],
    ["empty.csv", "", /not a table/],
  ]) {
    await visitor.choose(name, content);
    await visitor.isTold(message);
  }
}

export async function readsFilesAsSaved(visitor) {
  const continental = csv([["Probe", "alt µg", "neu µg"], ...simulate(1.05)], ";").replaceAll(
    ".",
    ",",
  );
  const assertRead = async () => {
    assertSlope(await visitor.fit(), 1.05);
    assert.equal(await visitor.page.textContent("h2"), "neu µg against alt µg");
  };
  await visitor.choose("western.csv", Buffer.from(continental, "latin1"));
  await visitor.isTold(/could not be read.*Encoding/);
  await visitor.press("Read it as Windows-1252");
  await visitor.opened();
  await assertRead();

  const tabs = continental.replaceAll(";", "\t");
  await visitor.choose("unicode.txt", Buffer.from(`\uFEFF${tabs}`, "utf16le"));
  await assertRead();

  await visitor.choose("mac.csv", Buffer.from(continental.replace("alt", "\x8alt"), "latin1"));
  await visitor.set({ encoding: "macintosh" });
  await visitor.page.waitForSelector("#x option[value='ält µg']", { state: "attached" });
}

export async function countsRowsAsASpreadsheet(visitor) {
  // A title, an empty row and names of two lines put the first sample in row 4, on line 5.
  const rows = simulate(1.05);
  [rows[2][1], rows[5][2], rows[10][2]] = ["", "clotted", 10 * rows[10][2]];
  const names = ["sample", '"old\n(mg)"', "new"];
  await visitor.choose("sheet.csv", csv([["Run 7"], [], names, ...rows, ["Mean", 95, 99]]));
  await visitor.isTold(/^Row 34 has "Mean"/);
  await visitor.press("The data end with row 33");
  await visitor.opened();
  await visitor.isTold(/^Row 9 has "clotted" in column "new"/, "Fit");
  await visitor.fitsScreen("question");
  assertSlope(await visitor.fit("Leave out row 9"), 1.05);
  assert.match((await visitor.warnings()).join(), /missing.*: row 6\..*far from.*: row 14\./);
  assert.match((await visitor.figures())[0], /Left out as wild: row 14\./);
  assert.match((await visitor.save("Save the table")).text, /end with row 33[^]*Leave out row 9/);
  await visitor.fitsScreen("warnings");

  await visitor.set({ levels: ["1,250"] });
  await visitor.isTold(/Bias at these levels.*Write 1250 or 1.250/, "Fit");
  await visitor.press("Undo");
  await visitor.isTold(/^Row 34 has "Mean"/);
}

export async function savesTextAsText(visitor) {
  const [x, y] = ["=1+1", `<img src=x>&${"W".repeat(80)}`];
  const rows = simulate(1.05).map((row, i) => [`@<b>${i % 2}`, row[1], i === 3 ? "" : row[2]]);
  const name = "=A1&<i>.csv";
  const dataTransfer = await visitor.page.evaluateHandle(
    ([text, name]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [csv([["+site", x, y], ...rows]), name],
  );
  await visitor.page.dispatchEvent("#drop", "drop", { dataTransfer });
  await visitor.opened();
  await visitor.set({ group: "+site", seed: "4711" });
  const { Slope } = await visitor.fit();
  assert.equal(await visitor.page.textContent("h2"), `${y} against ${x}`);
  assert.equal(await visitor.page.locator("b, i, img[src=x]").count(), 0);
  await visitor.fitsScreen("long-names");

  for (const label of ["Save the table", "Save it with decimal commas"]) {
    const saved = await visitor.save(label);
    assert.match(saved.name, /-results\.csv$/);
    const table = readTable(saved.text, { decimal: label.includes("commas") ? "," : "." });
    assert.deepEqual([...table.matrix(["Estimate", "95% from", "95% to"])[0]], Slope);
    const notes = table.text("Note");
    for (const note of [`'${name}`, `'${x}`, y, "'+site", "4711", ...(await visitor.warnings())]) {
      assert.ok(notes.includes(note), note);
    }
  }
  for (const nth of [0, 1, 2]) {
    const { tags, text } = await visitor.page.evaluate(
      (svg) => {
        const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
        return {
          tags: Array.from(root.querySelectorAll("*"), (tag) => tag.localName),
          text: root.textContent,
        };
      },
      (await visitor.save("Save this figure", nth)).text,
    );
    assert.deepEqual(
      tags.filter((tag) => !/^(title|rect|g|text|path|circle|line)$/.test(tag)),
      [],
    );
    for (const part of [name, x, y, "+site", "Seed: 4711", "label: row 5."])
      assert.ok(text.includes(part), part);
  }
}

export async function leavesAGroupOutOfEverything(visitor) {
  const rows = simulate(1.05, { samples: 80 }).map(([sample, x, y], i) => [
    sample,
    x,
    i % 4 ? y : 18 * y,
    `site ${i % 4}`,
  ]);
  await visitor.choose("sites.csv", csv([[...NAMES, "site"], ...rows]));
  await visitor.set({ group: "site", levels: ["40", "150"] });
  const shown = await visitor.fit();
  assert.match(
    (await visitor.warnings()).join(),
    /Left out 1 of 4 groups.*limits of agreement too.*fan out or trend/,
  );
  const kept = rows.filter((_, i) => i % 4);
  const [x, y, group] = [1, 2, 3].map((column) => kept.map((row) => row[column]));
  const { upperLimit } = agreement({ x, y, group }, { reference: "x", onWarning() {} });
  assertNear(shown["Upper limit of agreement"][0], upperLimit.estimate, 0.1);
  // The differences are 3 + 0.05 level, with an sd of the root of 2.
  for (const level of [40, 150])
    assertNear(shown[`Upper limit at ${level}`][0], 5.8 + 0.05 * level, 1);
  await visitor.fitsScreen("by-level");
}

export async function guessesNoIdAndReadsUnits(visitor) {
  const { page } = visitor;
  const chosen = async () => [await page.inputValue("#x"), await page.inputValue("#y")];
  const rows = simulate(1.05);
  const rising = rows.toSorted((a, b) => a[1] - b[1]);
  for (const [name, id] of [
    ["Probe", (i) => i + 1],
    ["Probe", (i) => (7919 * i) % 1009],
    ["SampleID", (i) => 500 - i],
  ]) {
    await visitor.choose(
      "ids.csv",
      csv([[name, "old", "new"], ...rising.map((row, i) => [id(i), row[1], "high"])]),
    );
    assert.deepEqual(await chosen(), ["", ""]);
  }
  await visitor.set({ x: "old", y: "new" });
  await visitor.isTold(/^The column "new" holds text, such as "high"/, "Fit");

  await visitor.choose(
    "units.csv",
    csv([["id", "a", "b"], ...rows.map(([, x, y], i) => [i, `${x} mg/dL`, `${y}%`])]),
  );
  assert.deepEqual(await chosen(), ["a", "b"]);
  await visitor.isTold(/followed by "mg\/dL" in the column "a", and "%"/, "Fit");
  assertSlope(await visitor.fit('Read the numbers without "mg/dL" and "%"'), 1.05);

  await visitor.choose(
    "mixed.csv",
    csv([["a", "b"], ...rows.map(([, x, y], i) => [`${x} ${i % 3 ? "mg" : "g"}`, y])]),
  );
  await visitor.isTold(/"a" mixes units/, "Fit");
  const twice = simulate(1.05, { replicates: 2 }).map(([, x, y], i) => [x, y, `run ${i % 2}`]);
  await visitor.choose("runs.csv", csv([["a", "b", "run"], ...twice]));
  await visitor.set({ item: "run" });
  await visitor.isTold(/number of a replicate/, "Fit");
}

export async function showsEveryGroupRowAndName(visitor) {
  const [x, y] = ["analyser", "meter"].map(
    (name) => `Glucose in fasting plasma by the ${name} of the central laboratory`,
  );
  const rows = simulate(1.05, { samples: 400 }).map(([, x, y], i) => [
    12345 * x,
    12345 * (i % 13 ? y : y + 40),
    `site ${i % 20}`,
  ]);
  await visitor.choose("many.csv", csv([[x, y, "site"], ...rows]));
  await visitor.set({ group: "site" });
  await visitor.fit();
  const raised = rows.flatMap((_, i) => (i % 13 ? [] : i + 2));
  const list = `but kept: rows ${raised.slice(0, -1).join(", ")} and ${raised.at(-1)}.`;
  assert.ok((await visitor.warnings()).join().includes(list));
  assert.ok((await visitor.save("Save the table")).text.includes(list));
  const figures = await visitor.figures();
  assert.equal(figures[0].match(/>group site \d+</g).length, 20);
  for (const figure of figures) {
    assert.doesNotMatch(figure, /option|\d…|…\d/);
    assert.match(figure, /analyser/);
    assert.match(figure, /meter/);
  }
  await visitor.fitsScreen("many-groups");
}

export async function fitsALargeFile(visitor) {
  const rows = simulate(1.05, { samples: 100_000 });
  await visitor.page.evaluate(() => {
    let last = performance.now();
    globalThis.turns = [];
    setInterval(() => globalThis.turns.push(-last + (last = performance.now())), 10);
  });
  await visitor.choose("large.csv", csv([NAMES, ...rows]));
  await visitor.set({ levels: ["50"] });
  assertSlope(await visitor.fit(), 1.05);
  const longest = Math.max(...(await visitor.page.evaluate(() => globalThis.turns)));
  console.log(`With 100,000 rows, the page's longest pause was ${longest.toFixed(0)} ms`);
}

export async function fitsTheExample(visitor) {
  await visitor.fitsScreen("start");
  await visitor.press("Use a simulated example");
  await visitor.opened();
  await visitor.set({ levels: ["70", "126"], scale: "percent" });
  const shown = await visitor.fit();
  assertSlope(shown, 1.05);
  assertNear(shown["Bias at 126 (%)"][0], 5 - 200 / 126, 1);
  await visitor.fitsScreen("example");
}

export async function findsThePatchesInImages(visitor) {
  await visitor.set({ study: "images" });
  const rows = Object.values(await visitor.fit());
  assert.equal(rows.length, 3);
  for (const [patch, found, mistaken] of rows) assert.ok(found > patch / 2 && mistaken < 3, rows);
  await visitor.fitsScreen("images");
}
