import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { firefox } from "playwright-core";

/** Starts the Firefox that FIREFOX names, or the one on PATH, under WebDriver BiDi. */
export function launchFirefox() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath =
    process.env.FIREFOX ??
    ["firefox", "firefox-esr"]
      .flatMap((name) => folders.map((folder) => join(folder, name)))
      .find(existsSync);
  assert.ok(executablePath, "Install Firefox, or set FIREFOX to its path");
  return firefox.launch({ channel: "moz-firefox", executablePath });
}
