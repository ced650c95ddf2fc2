import { inflateSync } from "node:zlib";
import { loadPeers } from "./peers";

/** An SVG as elements, after checking that it is well-formed, self-contained and free of NaN. */
export async function parse(pending) {
  const svg = await pending;
  const open = [];
  const tag = /<(\/?)([a-z]+)((?: [\w-]+="[^"<]*")*)(\/?)>/g;
  const outsideTags = svg.replace(tag, (_, closes, name, attributes, isEmpty) => {
    if (closes ? open.pop() !== name : !isEmpty && !open.push(name))
      throw new Error(`stray ${name}`);
    if (/NaN|undefined|Infinity/.test(attributes.replace(/href="data:.*?"/, "")))
      throw new Error(attributes);
    return "";
  });
  expect(open).toEqual([]);
  expect(outsideTags).not.toMatch(/[<>]|&(?!amp;|lt;|gt;|quot;)/);
  expect(svg).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"/);
  expect(svg).not.toMatch(/<style| style="| id="/);
  const { document } = await loadPeers();
  const root = document.createElement("div");
  root.innerHTML = svg;
  const all = (selector) => [...root.querySelectorAll(selector)];
  return { svg, all, texts: all("text").map((text) => text.textContent) };
}

/** The value at a pixel, read from two tick labels as a reader would. `axis` is 0 for x, 1 for y. */
export function readAxis({ all }, axis, labels) {
  const [from, to] = labels.map((label) => {
    const isTick = (text) =>
      (text.parentNode.getAttribute("text-anchor") === "end") === (axis === 1);
    const tick = all("text").find((text) => text.textContent === label && isTick(text));
    return Number(tick.getAttribute("transform").match(/[\d.]+/g)[axis]);
  });
  const [first, last] = labels.map((label) => Number(label.replace("−", "-")));
  return (pixel) => first + ((Number(pixel) - from) / (to - from)) * (last - first);
}

/** The palette PNG in an image element. Its colours are [red, green, blue, alpha]. */
export function readPng(image) {
  const png = Buffer.from(image.getAttribute("href").split(",")[1], "base64");
  const chunks = {};
  for (let at = 8; at < png.length; at += 12 + png.readUInt32BE(at)) {
    chunks[png.toString("latin1", at + 4, at + 8)] = png
      .subarray(at + 8)
      .subarray(0, png.readUInt32BE(at));
  }
  const [columns, rows] = [chunks.IHDR.readUInt32BE(0), chunks.IHDR.readUInt32BE(4)];
  const lines = inflateSync(chunks.IDAT);
  const colorAt = (x, y) => {
    const index = lines[Math.floor(y) * (columns + 1) + 1 + Math.floor(x)];
    return [...chunks.PLTE.subarray(3 * index, 3 * index + 3), chunks.tRNS[index]];
  };
  return { columns, rows, colorAt };
}
