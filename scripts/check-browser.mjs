// Builds examples/browser against an installed copy of the package, and drives it in Chromium.
import assert from "node:assert/strict";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { simulateEiv, summarize } from "ergodic";
import { build, preview } from "vite";
import { fitPairs, fitSimulatedImages, fitSimulatedPairs } from "../examples/browser/studies.js";
import { launchChromium } from "./support/chromium.mjs";

const root = resolve("output/browser");
rmSync(root, { recursive: true, force: true });
cpSync("examples/browser", root, { recursive: true });
writeFileSync(join(root, "package.json"), '{ "type": "module" }');
for (const part of ["package.json", "dist"]) {
  cpSync(part, join(root, "node_modules/ergodic", part), { recursive: true });
}
await build({ root, logLevel: "error" });

const options = { seed: 1, onWarning() {} };
const { data } = simulateEiv({ groups: 3, pairs: 30, slope: 2, seed: 2 });
const csv = [
  "site;old;new",
  ...Array.from(data.x, (x, i) => `<b>${data.group[i]};${x};${data.y[i]}`),
];

/** Fits, and compares the table on the page with the same fit in Node. */
async function checkFit(page, inNode, name) {
  await page.click("#fit");
  await page.waitForSelector("#fit:enabled");
  assert.equal(await page.textContent("#status"), "Done");
  const shown = await page.$$eval("#summary tr:has(td)", (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.textContent)),
  );
  const expected = summarize((await inNode).draws);
  assert.equal(shown.length, expected.length);
  // Engines round exp and log differently in the last bit, so chains may part: compare posteriors.
  expected.forEach(({ name, mean, sd, mcse }, i) => {
    assert.equal(shown[i][0], name);
    assert.ok(Math.abs(shown[i][1] - mean) < 4 * Math.SQRT2 * mcse, `${shown[i]} against ${mean}`);
    assert.ok(Math.abs(shown[i][2] / sd - 1) < 0.2, `${shown[i]} against an sd of ${sd}`);
  });
  const same = expected.every(({ mean }, i) => mean.toPrecision(4) === shown[i][1]);
  const widths = await page.$$eval("#figures img", (images) =>
    Promise.all(images.map((image) => image.decode().then(() => image.naturalWidth))),
  );
  assert.ok(widths.length === 2 && widths.every((width) => width > 100));
  await page.screenshot({ path: join(root, `${name}.png`), fullPage: true });
  console.log(
    `${name}: agrees with Node ${same ? "to every digit shown" : "within Monte Carlo error"}`,
  );
}

async function openPage(browser, server, problems) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  const response = await page.goto(server.resolvedUrls.local[0]);
  assert.match(response.headers()["content-security-policy"], /^default-src 'self';(?!.*unsafe)/);
  return page;
}

async function checkCancel(page) {
  await page.selectOption("#study", "images");
  await page.click("#fit");
  await page.waitForSelector("#status:text('sampling')");
  const ends = page.workers().map((worker) => worker.waitForEvent("close"));
  assert.ok(ends.length > 0, "the fit runs on Web Workers");
  await page.click("#cancel");
  await page.waitForSelector("#status:text('Cancelled')");
  await Promise.all(ends);
  console.log(`cancelling ended ${ends.length} workers`);
}

async function dropTable(page) {
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "assays.csv"));
    return transfer;
  }, csv.join("\r\n"));
  await page.dispatchEvent("#drop", "drop", { dataTransfer });
  await page.selectOption("#group", "site");
}

const plain = { "Cross-Origin-Opener-Policy": "unsafe-none" };
const servers = [
  await preview({ root, logLevel: "error" }),
  await preview({ root, logLevel: "error", preview: { headers: plain } }),
];
const browser = await launchChromium();
try {
  const problems = [];
  const images = await fitSimulatedImages(options);
  const page = await openPage(browser, servers[0], problems);
  assert.equal(await page.evaluate(() => crossOriginIsolated), true);
  await checkFit(page, fitSimulatedPairs(options), "pairs");
  await checkCancel(page);
  await checkFit(page, images, "images");
  await dropTable(page);
  await checkFit(page, fitPairs(data, options), "table");

  const unshared = await openPage(browser, servers[1], problems);
  assert.equal(await unshared.evaluate(() => crossOriginIsolated), false);
  await unshared.selectOption("#study", "images");
  await checkFit(unshared, images, "images-without-shared-memory");
  assert.deepEqual(problems, []);
} finally {
  await browser.close();
  await Promise.all(servers.map((server) => server.close()));
}
