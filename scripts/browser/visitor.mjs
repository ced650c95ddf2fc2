import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** What programmers are told, and the page's users must not be. */
const JARGON =
  /[{}]|counting from|\b(robust|transform|withinGroups|targetEss|fit\.\w+|undefined|NaN)\b/;

/** Uses the example's page as a person does. Its files are real ones, in `folder`. */
export class Visitor {
  /** @param seesDialogues Whether the driver is told of file dialogues and downloads, as Firefox's is not. */
  constructor(page, folder, seesDialogues) {
    Object.assign(this, { page, folder, seesDialogues });
  }

  write(name, content) {
    writeFileSync(join(this.folder, name), content);
  }

  /** Writes a file, and picks it in the dialogue. */
  async choose(name, content) {
    this.write(name, content);
    const path = join(this.folder, name);
    if (this.seesDialogues) {
      const [dialogue] = await Promise.all([
        this.page.waitForEvent("filechooser"),
        this.page.click("#choose"),
      ]);
      await dialogue.setFiles(path);
    } else await this.page.setInputFiles("#file", path);
    await this.page.locator("#chosen", { hasText: name }).waitFor();
    await this.opened();
  }

  opened() {
    return this.page.waitForSelector("#chosen:has-text('rows of data'), #problem p");
  }

  /** Sets controls by their ids. */
  async set(controls) {
    for (const [id, value] of Object.entries(controls)) {
      if (id === "seed") await this.page.fill("#seed", value);
      else if (id !== "levels") await this.page.selectOption(`#${id}`, value);
      else
        for (const i of [0, 1, 2, 3])
          await this.page.fill(`#levels > :nth-child(${i + 1})`, value[i] ?? "");
    }
  }

  /** Presses a button that starts a fit, and returns the table's numbers by the names of its rows. */
  async fit(label = "Fit") {
    await this.press(label);
    await this.page.waitForSelector("#result table, #problem p");
    assert.equal(await this.page.textContent("#problem"), "");
    assert.equal(await this.page.textContent("#status"), "Done");
    assert.doesNotMatch(await this.page.textContent("#result"), JARGON);
    const rows = await this.page.$$eval("#result tbody tr", (rows) =>
      rows.map(({ cells }) => Array.from(cells, (cell) => cell.firstChild.textContent)),
    );
    return Object.fromEntries(
      rows.map(([name, ...cells]) => [name, cells.map((cell) => Number(cell.replace("−", "-")))]),
    );
  }

  press(name) {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  /** Checks the message that the page shows, after pressing a button if one is named. */
  async isTold(pattern, label) {
    if (label) await this.press(label);
    await this.page.waitForSelector("#problem p, #result table");
    const text = await this.page.textContent("#problem");
    assert.match(text, pattern);
    assert.doesNotMatch(text, JARGON);
    await this.seesNoResult();
  }

  async seesNoResult() {
    assert.equal(await this.page.innerHTML("#result"), "");
    assert.notEqual(await this.page.textContent("#status"), "Done");
  }

  warnings() {
    return this.page.locator("#warnings li").allTextContents();
  }

  /** Presses a button that saves, and returns the file's name and text. */
  async save(name, nth = 0) {
    const button = this.page.getByRole("button", { name }).nth(nth);
    if (!this.seesDialogues) {
      await this.page.evaluate(() => {
        globalThis.saved = new Promise((resolve) => {
          URL.createObjectURL = (blob) => {
            HTMLAnchorElement.prototype.click = async function () {
              resolve({ name: this.download, text: await blob.text() });
            };
          };
        });
      });
      await button.click();
      return this.page.evaluate(() => globalThis.saved);
    }
    const [download] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    const path = join(this.folder, download.suggestedFilename());
    await download.saveAs(path);
    return { name: download.suggestedFilename(), text: readFileSync(path, "utf8") };
  }

  /** The text of each figure, as it is shown. */
  async figures() {
    const addresses = await this.page.$$eval("#result img", (images) =>
      Promise.all(images.map((image) => image.decode().then(() => image.currentSrc))),
    );
    return addresses.map(decodeURIComponent);
  }

  /** Checks that nothing is wider than the screen or shrunk to fit it, and takes a picture. */
  async fitsScreen(name) {
    await this.figures();
    const excess = await this.page.evaluate(() => [
      document.documentElement.scrollWidth - document.documentElement.clientWidth,
      ...Array.from(document.images, (image) => image.naturalWidth - image.width),
    ]);
    await this.page.screenshot({ path: join(this.folder, `${name}.png`), fullPage: true });
    assert.deepEqual(excess.filter(Boolean), []);
  }
}
