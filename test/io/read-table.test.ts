import fc from "fast-check";
import { InputError } from "../../src/input/errors";
import { readTable, TableError } from "../../src/io";

const CLEAN = "id,age,sex\n007,25.5,M\n7,-3,F\ns3,,\ns4,1250.75,F\n";
const COLUMNS = {
  id: ["007", "7", "s3", "s4"],
  age: [25.5, -3, NaN, 1250.75],
  sex: ["M", "F", null, "F"],
};
const SEMICOLONS = CLEAN.replaceAll(",", ";");
const DECIMAL_COMMAS = SEMICOLONS.replaceAll(".", ",");
const eachLine = (text, change) => text.replace(/.+/g, change);
const underHeader = (line) => CLEAN.replace("\n", `\n${line}\n`);

function columnsOf(text, options?) {
  const table = readTable(text, options);
  return { id: table.text("id"), age: [...table.numbers("age")], sex: table.text("sex") };
}

const numbersOf = (text, options?) => [...readTable(text, options).numbers("x")];

function expectRefusal(read, message) {
  expect(read).toThrow(InputError);
  expect(read).toThrow(message);
}

function errorOf(read) {
  try {
    return read();
  } catch (error) {
    expect(error).toBeInstanceOf(TableError);
    return error;
  }
}

describe("a file as people save it", () => {
  test.each([
    ["clean", CLEAN],
    ["semicolons", SEMICOLONS],
    ["decimal commas", DECIMAL_COMMAS],
    ["decimal commas under a title with a comma", `Visit 1, May\n${DECIMAL_COMMAS}`],
    ["decimal commas in quotes", CLEAN.replace(/(\d+)\.(\d+)/g, '"$1,$2"')],
    ["decimal commas and tabs", DECIMAL_COMMAS.replaceAll(";", "\t")],
    ["thousands commas", CLEAN.replace("1250.75", '"1,250.75"')],
    ["thousands points", DECIMAL_COMMAS.replace("1250", "1.250")],
    ["thousands spaces", DECIMAL_COMMAS.replace("1250", "1\u202f250")],
    ["thousands apostrophes", SEMICOLONS.replace("1250", "1'250")],
    ["exponents and a typeset minus", CLEAN.replace("25.5", "2.55E+01").replace("-3", "−3")],
    ["BIDS", CLEAN.replace("s3,,", "s3,n/a,n/a").replaceAll(",", "\t")],
    ["R's NA", CLEAN.replace("s3,,", "s3,NA,NA")],
    ["Stata's point", CLEAN.replace("s3,,", "s3,.,")],
    ["bars", CLEAN.replaceAll(",", "|")],
    ["a byte-order mark before a quote", `\uFEFF${CLEAN.replace("id", '"id"')}`],
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["CR", CLEAN.replaceAll("\n", "\r")],
    ["mixed line ends", CLEAN.replace("\n", "\r\n").replace("M\n", "M\r\r\n")],
    ["no last line end", CLEAN.trimEnd()],
    ["blank rows", `\n${underHeader("  \n,,")}\n,,\n`],
    ["a title", `Study of 2020\n\n${CLEAN}`],
    ["a padded title", `Study,,\n,,\n${CLEAN}`],
    ["Excel's sep line", `sep=;\n${SEMICOLONS}`],
    ["comments", `${"# a, b\n".repeat(60)}${underHeader("# adapted")}# took 3 s\n`],
    ["quotes everywhere", CLEAN.replace(/[^,\n]+/g, '"$&"')],
    ["spaces before quotes", CLEAN.replace(/[^,\n]+/g, ' "$&"')],
    ["spaces around cells", CLEAN.replaceAll(",", " , ")],
    ["a last delimiter on every line", eachLine(CLEAN, "$&,")],
    ["a last delimiter on the rows", eachLine(CLEAN, "$&,").replace("sex,", "sex")],
    ["a last delimiter on the header", CLEAN.replace("sex", "sex,")],
    ["a column of row names", eachLine(CLEAN, "r,$&").replace("r,id", ",id")],
    ["names in capitals", CLEAN.replace("id,age", "ID,Age")],
  ])("%s", (_, text) => {
    expect(columnsOf(text)).toEqual(COLUMNS);
  });

  test.each([
    ["units", underHeader(",years,"), /Line 2 has "years".*skipLines: \[2\]/, { skipLines: [2] }],
    ["totals", `${CLEAN}Total,1273.25,\n`, /Line 6 has "Total".*lastLine: 5/, { lastLine: 5 }],
    ["bare totals", `${CLEAN},1273.25,\n`, /Line 6 has "1273.25".*lastLine: 5/, { lastLine: 5 }],
    ["averages", `${DECIMAL_COMMAS}Mean;424,4;\nSD;716;\n`, /lastLine: 5/, { lastLine: 5 }],
    ["a footnote", `${CLEAN}Source: us\n`, /Line 6 has 1 cell.*"Source: us"/, { skipLines: [6] }],
    ["a short row", CLEAN.replace("s3,,", "s3"), /Line 4 has 1 cell.*ragged/, { ragged: true }],
    ["one padded row", CLEAN.replace("s3,,", "s3,,,"), /Line 4 has 4 cells/, { ragged: true }],
    ["two header rows", `Who,How old,What\n${CLEAN}`, /headerLine: 2/, { headerLine: 2 }],
    ["a title with a comma", `Visit 1, May\n${CLEAN}`, /headerLine: 2/, { headerLine: 2 }],
    ["no header", CLEAN.slice(11), /Line 1.*"007".*names:/, { names: ["id", "age", "sex"] }],
    [
      "row names without a header cell",
      eachLine(CLEAN, "r,$&").slice(2),
      /Line 2 has 4 cells.*headerLine: 1, names: \["row", "id"/,
      { headerLine: 1, names: ["row", "id", "age", "sex"] },
    ],
    [
      "an unknown missing mark",
      CLEAN.replace("s3,,", "s3,?,n/a"),
      /Line 4 has "\?" in column "age".*missing: \["\?"\]/,
      { missing: ["?"] },
    ],
    ["another delimiter", CLEAN.replaceAll(",", ":"), /delimiter/, { delimiter: ":" }],
  ])("%s: an error, whose option settles it", (_, text, message, options) => {
    expectRefusal(() => columnsOf(text), message);
    expect(columnsOf(text, options)).toEqual(COLUMNS);
    const { line, problem, fixes, message: whole } = errorOf(() => columnsOf(text));
    expect(whole).toContain(`${line ? `Line ${line}` : "The file"} ${problem}: pass {`);
    expect(problem).not.toMatch(/[{}]/);
    // Only the caller can know the names that a file lacks.
    if (options.names?.[0] !== "id") expect(fixes).toContainEqual(options);
  });

  test.each([
    ["an open quote", 'a,b\n1,"x\n2,y\n', /Line 2 has a quote/],
    ["ditto marks", 'a,b\n1,x\n2,"\n3,"\n4,y\n', /Line 3 has a quote/],
    ["a decimal comma among commas", "a,b\n1,2\n3,4,5\n", /Line 3 has 3 cells/],
    ["a line after a cell of two lines", 'a,b\n1,"x\ny"\n2\n', /Line 4 has 1 cell/],
    ["a long row among ids like comments", "id,x\n#a,1\n#b,2,5\n#c,3\n", /Line 3 has 3 cells/],
    ["a header like data", "0,1,2\n0,3,4\n", /Line 1.*headerLine: 1/],
    ["one column of decimal commas", "x\n1,5\n2,5\n", /Line 2/],
    ["two possible delimiters", "a,b;c\n1,2;3\n", /delimiter: ","/],
    ["nothing", " \n\n", /no table/],
    ["UTF-16 as UTF-8", Buffer.from(CLEAN, "utf16le"), /encoding: "utf-16"/],
    ["UTF-16 with long Cyrillic names", Buffer.from("Концентрация\n1\n", "utf16le"), /utf-16/],
    ["a workbook", Buffer.from("PK\x03\x04\x14\0\x06\0"), /workbook.*not a table/],
    ["a PDF", "%PDF-1.7\n1 0 obj\n<< /Type /Catalog >>\n", /PDF is not a table/],
    ["a path", "data/participants.tsv", /If it is a path/],
    ["a path and a line end", "C:\\My study\\results, final.CSV\r\n", /If it is a path/],
    ["a promise", Promise.resolve(CLEAN), /must be text or bytes/],
  ])("%s: an error", (_, text, message) => {
    expectRefusal(() => readTable(text), message);
  });

  test("rows that only resemble totals are data", () => {
    expect(numbersOf("test,x\na,1\nb,2\nTotal protein,9\n")).toEqual([1, 2, 9]);
    expect(numbersOf("name,x\nAda,1\nBo,2\nMax,9\nZoe,4\n")).toEqual([1, 2, 9, 4]);
    expect(numbersOf("x,smokes\n1,Y\n2,Y\n3,N\n")).toEqual([1, 2, 3]);
    expect(numbersOf("id,smokes,x\n1,Y,1\n2,Y,2\n3,N,3\n")).toEqual([1, 2, 3]);
    expect(numbersOf("x,y\n1.5,1\n2,2\n4,3\n,6\n")).toEqual([1.5, 2, 4, NaN]);
    expect(numbersOf("site,x\na,1\n,2\nb,3\n,6\n")).toEqual([1, 2, 3, 6]);
    expect(numbersOf("rating,x\naverage,1\ngood,3\naverage,2\n")).toEqual([1, 3, 2]);
    expect(numbersOf("id,x\na,1\nb,2\nc,3\nd,6\n")).toEqual([1, 2, 3, 6]);
    expect(numbersOf("k,x\na,1\nb,2\ntotal,3\n", { lastLine: 4 })).toEqual([1, 2, 3]);
  });

  test.each([
    "Min,1,2\nMax,9,18\nMean,3.75,7.5\nSD,3.59,7.19",
    "Std. Dev.,3.59,7.19",
    "Mean (n = 4),999,999\nLower CI,1,1",
    "Median:,2.5,5",
    "CV %,96,96\nn,4,4",
    ",3.75,7.5\n,3.59,7.19",
    ",Mean,7.5",
  ])("summaries are refused whatever their numbers: %j", (summaries) => {
    for (const ids of ["abcd", "1234"]) {
      const text = `key,x,y\n${[1, 2, 3, 9].map((x, i) => `${ids[i]},${x},${2 * x}\n`).join("")}${summaries}`;
      expectRefusal(() => readTable(text), /Line 6.*lastLine: 5/);
      expect(numbersOf(text, { lastLine: 5 })).toEqual([1, 2, 3, 9]);
    }
  });

  test.each([
    "id,x,y\n1,1,2\n# 2,90,4\n3,5,6\n",
    "# made today, by us, here\nid,x,y\n1,1,2\n##\n3,5,6\n# 4,90,4\n",
    '#made today\nid,x,y\n1,1,2\n"# redone, twice",,\n#see notes, page 2\n3,5,6\n',
    "x\n1\n# 90\n5\n",
    "#,x\n1,1\n2,5\n",
    "id,x\n#1,1\n#2,5\n",
    'id,x\n"# 1",1\n#N/A,5\n',
  ])("comments are neither rows nor names in %j", (text) => {
    expect(numbersOf(text)).toEqual([1, 5]);
  });

  test.each([
    ["id,x\n1,1\n#2,90\n3,5\n", [1, 5], [1, 90, 5]],
    ["id,x\n# 1,1\n# 2,5\n", [], [1, 5]],
  ])("a mark that could be part of an id needs an option in %j", (text, without, all) => {
    expectRefusal(() => readTable(text), /comments: false/);
    expect(numbersOf(text, { comments: true })).toEqual(without);
    expect(numbersOf(text, { comments: false })).toEqual(all);
  });

  test("names behind a mark need an option", () => {
    expectRefusal(() => readTable("#id,x\na,1\n"), /Line 1.*comments: false/);
    expectRefusal(() => readTable("#OTU ID,x\na,b\nc,d\n"), /Line 1.*comments: false/);
    expectRefusal(() => readTable("# id,x\n1,1\n"), /headerLine: 1/);
    expect(numbersOf("# id,x\n1,1\n# 2,9\n", { headerLine: 1 })).toEqual([1]);
  });

  test("bytes are decoded in the encoding that is named", () => {
    const text = "id,age\nZoë,18–30\n";
    const windows = Buffer.from("id,age\nZo\xeb,18\x9630\n", "latin1");
    for (const [bytes, encoding] of [
      [Buffer.from(`\uFEFF${text}`), undefined],
      [Uint8Array.from(Buffer.from(`\uFEFF${text}`, "utf16le")).buffer, "utf-16"],
      [windows, "windows-1252"],
    ]) {
      const table = readTable(bytes, { encoding });
      expect([table.text("id"), table.text("age")]).toEqual([["Zoë"], ["18–30"]]);
    }
    expectRefusal(() => readTable(windows, { encoding: "ansi" }), /encoding must be.*"ansi"/);
  });

  test("a character that was lost matters only where it is read", () => {
    const table = readTable(Buffer.from("name,x,µg\nZoë,1,2\n", "latin1"));
    expect([...table.filter((row) => row.x === "1").numbers("x")]).toEqual([1]);
    expectRefusal(() => table.text("name"), /Line 2.*"name".*encoding/);
    expectRefusal(() => table.filter((row) => row.name === "Zoë"), /encoding/);
    expectRefusal(() => table.numbers("µg"), /no column.*encoding/);
  });

  test("numbers can be names", () => {
    expect(readTable("id,0,1\ns1,5,6\n").names).toEqual(["id", "0", "1"]);
    expect(readTable("age,400,410\n31,5,6\n").names).toEqual(["age", "400", "410"]);
  });

  test("one column", () => {
    expect(numbersOf('x\n1.5\n""\n\n3\n')).toEqual([1.5, NaN, 3]);
    expect(readTable("x\na\nb;c\nd\n").text("x")).toEqual(["a", "b;c", "d"]);
    expect(numbersOf("x\n1,5\n2,5\n", { delimiter: ";" })).toEqual([1.5, 2.5]);
  });

  test("names for a file with comments and no header", () => {
    expect(numbersOf("# made today\n1,2\n3,4\n", { names: ["x", "y"] })).toEqual([1, 3]);
  });
});

describe("a mark before three digits", () => {
  test.each([
    ["x,y\n1.234,1\n980,2\n", [1.234, 980]],
    ["x\ty\n1.234\t1\n2.345\t2\n", [1.234, 2.345]],
    ["x;y\n1.234;1\n0.5;2\n", [1.234, 0.5]],
    ["x;y\n1,234;1\n0,5;2\n", [1.234, 0.5]],
    ["x;y\n1,234;0,5\n", [1.234]],
  ])("is decimal in %j", (text, values) => {
    expect(numbersOf(text)).toEqual(values);
  });

  test.each([
    ["x;y\n1.234;1\n", 1.234, 1234],
    ["x;y\n1,234;1\n", 1234, 1.234],
    ['x,y\n"1,234",1\n', 1234, 1.234],
    ["x\ty\n1.234\t1\n980\t2\n", 1.234, 1234],
    ["x\ty\n1.234\t0,5\n", 1.234, 1234],
    ['x,y\n"1,234","1,3"\n', 1234, 1.234],
    ["x\ty\n1.234\t31,5\n", 1.234, 1234],
    ['x,y\n"1,234","0,5"\n980,2\n', 1234, 1.234],
    ["x;y\n1,234;0,5\n980;2\n", 1234, 1.234],
  ])("needs an option in %j", (text, withPoint, withComma) => {
    expectRefusal(() => numbersOf(text), /Line 2 has "1[.,]234".*decimal/);
    expect(numbersOf(text, { decimal: "." })[0]).toBe(withPoint);
    expect(numbersOf(text, { decimal: "," })[0]).toBe(withComma);
  });

  test("is decided by the whole file, also after a filter", () => {
    const table = readTable("x;y\n1,234;a\n0,5;b\n").filter((row) => row.y === "a");
    expect([...table.numbers("x")]).toEqual([1.234]);
  });
});

describe("a table", () => {
  test.each(["0x10", "1e", "12 kg", "5%", "<0.1", "1-2", "--1", "1 2", "true", "1,5"])(
    "does not take %j for a number",
    (cell) => expectRefusal(() => numbersOf(`x;y\n0.5;a\n${cell};b\n`), `Line 3 has "${cell}"`),
  );

  test("knows the line of each row, also after a filter", () => {
    const table = readTable('Title\n\nid,note,x\na,"two\nlines",1\n# b,,2\nc,,3\n\nd,,4\n');
    expect([...table.lines]).toEqual([4, 7, 9]);
    expect([...table.filter((row) => row.id !== "c").lines]).toEqual([4, 9]);
  });

  test("gives rows of numbers", () => {
    const rows = readTable("a,b,c\n1,2,3\n4,NA,-Inf\n").matrix(["c", "a", "b"]);
    expect(rows).toEqual([Float64Array.of(3, 1, 2), Float64Array.of(-Infinity, 4, NaN)]);
  });

  test("filters into a new table, whatever the decimal mark", () => {
    const table = readTable(DECIMAL_COMMAS);
    const adults = table.filter((row) => Number(row.age) > 18);
    expect(adults.text("id")).toEqual(["007", "s4"]);
    expect(adults.filter((_, index) => index === 1).text("age")).toEqual(["1250,75"]);
    expect(table.filter((row) => row.id === "007").rowCount).toBe(1);
    expect(table.filter((row) => row.sex === null).text("id")).toEqual(["s3"]);
    expect(table.rowCount).toBe(4);
  });

  test("a filter sees a list as it is written, and is never left to misread a number", () => {
    const text = 'id,ticks\na,"1,3"\nb,"2,10"\nc,3\n';
    const idsOf = (options, keep) => readTable(text, options).filter(keep).text("id");
    const hasTen = (row) => row.ticks.split(",").includes("10");
    expectRefusal(() => idsOf({}, hasTen), /Line 2 has "1,3".*decimal/);
    expect(idsOf({ decimal: "." }, hasTen)).toEqual(["b"]);
    expect(idsOf({ decimal: "," }, (row) => Number(row.ticks) > 2)).toEqual(["b", "c"]);
    expect(idsOf({}, (row) => row.id === "a" && row)).toEqual(["a"]);
    expectRefusal(() => idsOf({}, async () => false), /must not be async/);
  });

  test.each(["<0.5", "> 200", "≤1", "<LOD", "BLQ", "n.d."])("names %j as censored", (cell) => {
    expectRefusal(() => numbersOf(`id,x\na,${cell}\n`), /censored.*must not be dropped[^{]*$/);
  });

  test("refuses a name that is no column, or several", () => {
    const table = readTable("a,b,b,A\n1,2,3,4\n");
    expect([table.text("a"), table.text("A")]).toEqual([["1"], ["4"]]);
    expectRefusal(() => table.numbers("c"), /no column "c".*"a", "b"/);
    expectRefusal(() => table.filter((row) => row.c !== "1"), /no column "c"/);
    expectRefusal(() => table.numbers("b"), /columns 2, 3/);
  });

  test("takes any text as a name", () => {
    const table = readTable("__proto__,constructor,,\n1,2,3,\n");
    expect(table.names).toEqual(["__proto__", "constructor", "column3"]);
    expect(table.filter((row) => row.__proto__ === "1").text("constructor")).toEqual(["2"]);
  });

  test("keeps labels that could be taken for missing, and unites accents", () => {
    const text = "x,y\nNone,1\nNA,2\nZoe\u0308,3\n";
    expect(readTable(text).text("x")).toEqual(["None", null, "Zo\u00eb"]);
    expect(readTable(text, { notMissing: ["NA"] }).text("x")[1]).toBe("NA");
  });

  test.each([
    [3, 5000],
    [5000, 3],
  ])("of %i rows and %i columns has every cell in its place", (height, width) => {
    const names = Array.from({ length: width }, (_, column) => `v${column}`);
    const rows = Array.from({ length: height }, (_, row) => names.map((_, at) => row * width + at));
    const matrix = readTable([names, ...rows].join("\n")).matrix(names);
    expect(matrix.join("\n")).toBe(rows.join("\n"));
  });

  test.each([
    [{ header: true }, /unknown key "header"/],
    [{ delimiter: '"' }, /delimiter must/],
    [{ decimal: ";" }, /decimal must/],
    [{ missing: [-999] }, /missing\[0\] must be a string, but is -999/],
    [{ skipLines: [0] }, /skipLines\[0\]/],
    [{ headerLine: 9 }, /headerLine is 9/],
  ])("refuses the options %j", (options, message) => {
    expectRefusal(() => readTable(CLEAN, options), message);
  });
});

test("a mutated file gives a table or an InputError", () => {
  const edit = fc.tuple(fc.nat(60), fc.nat(3), fc.constantFrom(...',;\t"\n\r#. 1x', "", '""'));
  const property = fc.property(
    fc.constantFrom(CLEAN, DECIMAL_COMMAS),
    fc.array(edit, { maxLength: 12 }),
    (start, edits) => {
      const text = edits.reduce(
        (t, [at, cut, add]) => t.slice(0, at) + add + t.slice(at + cut),
        start,
      );
      try {
        const table = readTable(text);
        for (const name of table.names) expect(table.text(name)).toHaveLength(table.rowCount);
        table.matrix(table.names.slice(1, 2));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  "89+",
  "90 +",
  "65 years+",
  "90 or more",
  "over 89",
  "less than 5",
  "=<5",
  "≧10",
  "undetectable",
])("the limit %s is not to be dropped", (cell) => {
  expect(() => readTable(`id,age\n1,30\n2,${cell}\n`).numbers("age")).toThrow(
    "must not be dropped",
  );
});
