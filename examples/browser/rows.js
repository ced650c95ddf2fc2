// People find a row by its number in a spreadsheet, which is not always its line in the file.
const QUOTED_CELL = /(?<=^|[,;\t|\r\n])"[^"]*(?:""[^"]*)*"/;
const LINE_END = /\r\r?\n|\r|\n/g;
const EITHER = new RegExp(`${QUOTED_CELL.source}|${LINE_END.source}`, "g");

/** For each line, from 1, its row. A cell of several lines stays in one row. */
export function spreadsheetRows(text) {
  const rows = [0, 1];
  for (const [found] of text.matchAll(EITHER)) {
    const row = rows.at(-1);
    if (found[0] !== '"') rows.push(row + 1);
    else found.match(LINE_END)?.forEach(() => rows.push(row));
  }
  return rows;
}

/** "row 4", "rows 4 and 7", or "rows 4, 7 and 10 to 25". The list is whole, however long. */
export function nameRows(rows) {
  const parts = [];
  for (let first = 0, last = 0; first < rows.length; first = ++last) {
    while (rows[last + 1] === rows[last] + 1) last++;
    if (last - first > 1) parts.push(`${rows[first]} to ${rows[last]}`);
    else parts.push(...rows.slice(first, last + 1));
  }
  const end = parts.pop();
  return `${rows.length > 1 ? "rows" : "row"} ${parts.length > 0 ? `${parts.join(", ")} and ` : ""}${end}`;
}
