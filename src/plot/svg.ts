import { type Attributes, element, escapeXml } from "../io/xml";

export { element, textElement } from "../io/xml";

/** The size of ordinary text, and a generous mean width of its characters, in pixels. */
export const FONT_SIZE = 11;
export const CHARACTER_WIDTH = 6.8;

/** `markup`, moved right by `x` and down by `y`. */
export function place(x: number, y: number, markup: string): string {
  return element("g", { transform: `translate(${Math.round(x)},${Math.round(y)})` }, markup);
}

/**
 * One line of text, cut to about `width` pixels. The middle goes, as names often differ only at
 * their ends, and it takes the whole of any number that it touches.
 */
export function shorten(text: string, width: number): string {
  const characters = [...text.replace(/\s+/g, " ")];
  const most = Math.max(2, Math.floor(width / CHARACTER_WIDTH));
  if (characters.length <= most) return characters.join("");
  const isInNumber = (gap: number): boolean =>
    /^[\d.,−-][\d.,%]$/.test(characters.slice(gap - 1, gap + 1).join(""));
  let [head, tail] = [most >> 1, characters.length - ((most - 1) >> 1)];
  while (isInNumber(head)) head--;
  while (isInNumber(tail)) tail++;
  return `${characters.slice(0, head).join("")}…${characters.slice(tail).join("")}`;
}

const GEOMETRY = [
  "d",
  "transform",
  "x",
  "y",
  "x1",
  "x2",
  "y1",
  "y2",
  "cx",
  "cy",
  "width",
  "height",
];

/**
 * The contents of one of Plot's charts as XML. A document's own serialiser writes HTML, and would
 * keep Plot's style sheet, which a strict Content Security Policy refuses.
 */
export function serializeChildren(parent: Element): string {
  return Array.from(parent.childNodes, (node) => {
    if (node.nodeType === node.TEXT_NODE) return escapeXml(node.textContent ?? "");
    const child = node as Element;
    if (child.localName === "style") return "";
    const attributes: Attributes = {};
    for (const { name, value } of child.attributes) {
      if (name === "style" || name.startsWith("aria-")) continue;
      attributes[name] = GEOMETRY.includes(name)
        ? value.replace(/(\.\d\d)\d+(?![\de])/g, "$1")
        : value;
    }
    return element(child.localName, attributes, serializeChildren(child));
  }).join("");
}
