// Fills the controls, and reads them.
import { guessMethods } from "./columns.js";
import { $, button, make } from "./dom.js";
import { Problem } from "./problems.js";

const BLANKS = { x: "Choose a column", y: "Choose a column", item: "None", group: "None" };

export function showFile({ file, encoding, answers }) {
  $("reading").hidden = false;
  $("chosen").textContent = file.name;
  $("encoding").value = encoding;
  $("answered").hidden = answers.length === 0;
  $("answers").textContent = `Your answers: ${answers.join(". ")}.`;
}

/** Lists the table's columns. What was chosen stays so, if the table still has that column. */
export function offerColumns({ file, table }) {
  $("columns").hidden = !table;
  if (!table) return;
  $("chosen").textContent = `${file.name}: ${table.rowCount} rows of data`;
  for (const [id, blank] of Object.entries(BLANKS)) {
    const { value } = $(id);
    const options = table.names.map((name) => new Option(name, name, false, name === value));
    $(id).replaceChildren(new Option(blank, ""), ...options);
  }
  if ($("x").value || $("y").value) return;
  [$("x").value, $("y").value] = guessMethods(table) ?? ["", ""];
}

export function readChoices() {
  const columns = Object.fromEntries(Object.keys(BLANKS).map((id) => [id, $(id).value]));
  if (!columns.x || !columns.y) {
    throw new Problem("Choose a column under Reference method, and one under New method.");
  }
  const twice = Object.values(columns).find((name, i, all) => name && all.indexOf(name) < i);
  if (twice) throw new Problem(`The column "${twice}" is chosen twice. Choose it only once.`);
  const typed = Array.from($("levels").children, ({ value }) => value.trim());
  return { columns, levels: typed.filter(Boolean).map(readLevel), scale: $("scale").value };
}

function readLevel(text) {
  const found = `"${text}", under Bias at these levels,`;
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(text)) {
    const [whole, decimal] = [text.replace(",", ""), text.replace(",", ".")];
    throw new Problem(`${found} could mean two things. Write ${whole} or ${decimal}.`);
  }
  const level = Number(text.replace(",", "."));
  if (Number.isFinite(level)) return level;
  throw new Problem(`${found} is not a number. Write one number in a box, without its unit.`);
}

export function readSeed() {
  const text = $("seed").value.trim();
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new Problem("The Seed must be a whole number, such as 1.");
}

export function showProblem({ text, choices }, onChoice) {
  const buttons = choices.map((choice) => button(choice.label, () => onChoice(choice)));
  $("problem").replaceChildren(make("p", {}, text), ...buttons);
  $("problem").scrollIntoView({ block: "nearest" });
}
