// Lays out a result, which is { title, name, text, rows, warnings, record, figures }.
import { button, make, pause } from "./dom.js";
import { recordOf, saveFigure, saveTable } from "./save.js";

/** A figure is drawn again for phones, since shrinking it would shrink its text. */
const NARROW = { media: "(max-width: 600px)", width: 358 };

/** The elements that show a result. */
export async function drawResult(result, signal) {
  const { title, text, rows, warnings, figures } = result;
  const list = (id, items) => make("ul", { id }, ...items.map((item) => make("li", {}, item)));
  const drawn = [];
  for (const figure of figures) drawn.push(await drawFigure(result, figure, signal));
  return [
    make("h2", {}, title),
    warnings.length > 0 ? list("warnings", warnings) : "",
    make("p", {}, text),
    make("div", { id: "table" }, drawTable(rows)),
    button("Save the table", () => saveTable(result, ",")),
    button("Save it with decimal commas", () => saveTable(result, ";")),
    ...drawn,
    make("h3", {}, "Saved with the table and each figure"),
    list(
      "record",
      recordOf(result).map((entry) => entry.join(": ")),
    ),
  ];
}

function drawTable(rows) {
  const names = Object.keys(rows[0].cells).map((name) => make("th", { scope: "col" }, name));
  const body = rows.map(({ cells, note = "", decimals = 0 }) => {
    const [name, ...numbers] = Object.values(cells);
    const heading = make("th", { scope: "row" }, name, make("small", {}, note));
    const texts = numbers.map((value) => value.toFixed(decimals).replace("-", "−"));
    return make("tr", {}, heading, ...texts.map((text) => make("td", {}, text)));
  });
  return make("table", {}, make("thead", {}, make("tr", {}, ...names)), make("tbody", {}, ...body));
}

async function drawFigure(result, figure, signal) {
  const address = async (size) => {
    await pause(signal);
    return `data:image/svg+xml,${encodeURIComponent(await figure.draw(size))}`;
  };
  const narrow = make("source", {
    media: NARROW.media,
    srcset: await address({ width: NARROW.width }),
  });
  const wide = make("img", { alt: figure.text, src: await address({}) });
  return make(
    "figure",
    {},
    make("figcaption", {}, figure.text),
    make("picture", {}, narrow, wide),
    button("Save this figure", () => saveFigure(result, figure)),
  );
}
