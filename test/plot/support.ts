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
