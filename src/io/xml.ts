export type Attributes = Record<string, string | number | undefined>;

/** Text that stays text in XML. Characters that XML forbids outright become U+FFFD. */
export function escapeXml(text: string): string {
  return text
    .replace(/[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
}

/** An element around `markup`. Attributes are escaped, and numbers kept to two decimals. */
export function element(name: string, attributes: Attributes, markup = ""): string {
  let tag = `<${name}`;
  for (const [key, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    tag += ` ${key}="${typeof value === "number" ? Number(value.toFixed(2)) : escapeXml(value)}"`;
  }
  return markup ? `${tag}>${markup}</${name}>` : `${tag}/>`;
}

/** An element that holds only text. */
export function textElement(name: string, content: string, attributes: Attributes = {}): string {
  return element(name, attributes, escapeXml(content));
}
