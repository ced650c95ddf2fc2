// Builds examples/browser against an installed copy of the package, and drives it in Chromium.
// `check-browser.mjs [firefox] [PATTERN]` drives it in Firefox, or makes only the visits that match.
// Screenshots and saved files are left in output/browser.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build, preview } from "vite";
import { Visitor } from "./browser/visitor.mjs";
import * as visits from "./browser/visits.mjs";
import config from "../examples/browser/vite.config.js";
import { launchFirefox } from "./browser/firefox.mjs";
import { launchChromium } from "./support/chromium.mjs";

const isFirefox = process.argv[2] === "firefox";
const pattern = new RegExp(process.argv[isFirefox ? 3 : 2] ?? "");
const root = resolve("output/browser");
rmSync(root, { recursive: true, force: true });
cpSync("examples/browser", root, { recursive: true });
writeFileSync(join(root, "package.json"), '{ "type": "module" }');
for (const part of ["package.json", "dist"]) {
  cpSync(part, join(root, "node_modules/ergodic", part), { recursive: true });
}
await build({ root, logLevel: "error" });

// Firefox holds the driver's own scripts to the page's policy, and they need eval.
const policy = `${config.preview.headers["Content-Security-Policy"]}; script-src 'self' 'unsafe-eval'`;
const serve = (headers) =>
  preview({
    root,
    logLevel: "error",
    preview: { headers: { ...headers, ...(isFirefox && { "Content-Security-Policy": policy }) } },
  });
const servers = {
  isolated: await serve({}),
  plain: await serve({ "Cross-Origin-Opener-Policy": "unsafe-none" }),
};
const browser = await (isFirefox ? launchFirefox() : launchChromium());

/** Runs a visit on a fresh page. A breach of the Content Security Policy is an error in the console. */
async function check(visit, { width, isIsolated }) {
  if (!pattern.test(visit.name)) return;
  // Firefox's driver is not told of workers.
  if (isFirefox && visit === visits.dropsAFitWhoseInputsChange) return;
  const started = performance.now();
  const page = await browser.newPage({ viewport: { width, height: 844 } });
  const errors = [];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  const response = await page.goto(
    servers[isIsolated ? "isolated" : "plain"].resolvedUrls.local[0],
  );
  if (!isFirefox)
    assert.match(response.headers()["content-security-policy"], /^default-src 'self';(?!.*unsafe)/);
  assert.equal(await page.evaluate(() => crossOriginIsolated), isIsolated);

  const folder = join(root, `at-${width}`);
  mkdirSync(folder, { recursive: true });
  await visit(new Visitor(page, folder, !isFirefox));
  // A fit finds out that WebAssembly is forbidden by trying it, which a browser may report.
  assert.deepEqual(
    errors.filter((text) => !/WebAssembly/.test(text)),
    [],
  );
  await page.close();
  console.log(
    `At ${width} px: ${visit.name} (${((performance.now() - started) / 1000).toFixed(1)} s)`,
  );
}

try {
  for (const visit of Object.values(visits)) await check(visit, { width: 390, isIsolated: true });
  // Here workers cannot share memory.
  for (const visit of [visits.fitsTheExample, visits.findsThePatchesInImages]) {
    await check(visit, { width: 1280, isIsolated: false });
  }
} finally {
  await browser.close();
  await Promise.all(Object.values(servers).map((server) => server.close()));
}
