import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import playwright from "playwright-for-firefox";

/**
 * Starts the Firefox that FIREFOX names, or the one on PATH, under WebDriver BiDi. This takes
 * Playwright 1.55, as later ones send commands that Firefox 140, the extended release, lacks.
 */
export function launchFirefox() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath =
    process.env.FIREFOX ??
    ["firefox", "firefox-esr"]
      .flatMap((name) => folders.map((folder) => join(folder, name)))
      .find(existsSync);
  assert.ok(executablePath, "Install Firefox, or set FIREFOX to its path");
  // As on a phone, scroll bars take no room.
  const firefoxUserPrefs = {
    "ui.useOverlayScrollbars": 1,
    "widget.gtk.overlay-scrollbars.enabled": true,
  };
  return playwright._bidiFirefox.launch({ executablePath, firefoxUserPrefs });
}
