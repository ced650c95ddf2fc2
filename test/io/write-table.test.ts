import fc from "fast-check";
import { readTable, writeTable } from "../../src/io";

test("writes a column for every key", () => {
  const rows = [
    { name: "slope", mean: -0.25, rhat: NaN },
    { name: 'a, "b"', mean: 1e-300, kept: true },
  ];
  expect(writeTable(rows)).toBe('name,mean,rhat,kept\nslope,-0.25,NaN,\n"a, ""b""",1e-300,,true\n');
  expect(writeTable([{ a: 1, b: null }], { delimiter: "\t" })).toBe("a\tb\n1\t\n");
  expect(writeTable([])).toBe("");
});

test("with semicolons, numbers have decimal commas, and text is left alone", () => {
  const text = writeTable([{ name: "v1.2; =1", mean: -0.25, at: [1.5e-7] }], { delimiter: ";" });
  expect(text).toBe('name;mean;at[0]\n"v1.2; =1";"-0,25";"1,5e-7"\n');
  expect([...readTable(text).numbers("mean")]).toEqual([-0.25]);
});

test("a formula stays text, and a negative number stays a number", () => {
  const labels = ["=1+1", "+1", "-1", "@SUM(A1)", "=1\n+1", " =1", "<b>&"];
  const text = writeTable(labels.map((label) => ({ "=name": label, value: -1 })));
  expect(text).toBe(
    `'=name,value\n'=1+1,-1\n'+1,-1\n'-1,-1\n'@SUM(A1),-1\n"'=1\n+1",-1\n' =1,-1\n<b>&,-1\n`,
  );
});

test("numbers and labels come back as they were", () => {
  const label = fc.stringMatching(/^[a-c][a-c,;|"\t\n ]{0,6}[a-c]$/);
  const rows = fc.array(fc.record({ label, x: fc.double() }), { minLength: 1 });
  const property = fc.property(rows, fc.constantFrom(",", "\t"), (given, delimiter) => {
    const table = readTable(writeTable(given, { delimiter }));
    expect(table.text("label")).toEqual(given.map((row) => row.label));
    expect([...table.numbers("x")]).toEqual(given.map((row) => row.x));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a row with nothing in it is not lost", () => {
  expect(readTable(writeTable([{ x: "a" }, { x: null }])).text("x")).toEqual(["a", null]);
});

test("a key that only some rows have is not taken from their prototype", () => {
  expect(writeTable([{ a: 1, constructor: 2 }, { a: 3 }])).toBe("a,constructor\n1,2\n3,\n");
});

test("gives each entry of a list a column", () => {
  expect(writeTable([{ size: 3, at: [-4, 0.5], z: 5 }])).toBe("size,at[0],at[1],z\n3,-4,0.5,5\n");
});

test("refuses what is not a table", () => {
  expect(() => writeTable([[1, 2]])).toThrow(/rows\[0\] must be an object/);
  expect(() => writeTable([{ a: { b: 1 } }])).toThrow(/rows\[0\]\["a"\] must be a number/);
  expect(() => writeTable([{ a: [[1]] }])).toThrow(/rows\[0\]\["a\[0\]"\] must be a number/);
  expect(() => writeTable([{ a: [1], "a[0]": 2 }])).toThrow(/two cells for "a\[0\]"/);
  expect(() => writeTable([{ a: 1 }], { sep: ";" })).toThrow(/unknown key "sep"/);
});

test("rows that look like a spreadsheet's extras come back, whatever the delimiter", () => {
  const label = fc.constantFrom("a", "b", "sd", "mean", "Total", "n", "(mg)", "1,3", "7", null);
  const number = fc.constantFrom(1.25, 1.125, 980, 12, -0.5, null);
  const names = fc.constantFrom(["name", "mean"], ["id", "2020"], ["1", "2"]);
  const property = fc.property(
    names,
    fc.array(fc.tuple(label, number), { minLength: 1, maxLength: 6 }),
    fc.constantFrom(",", ";", "\t"),
    ([first, second], pairs, delimiter) => {
      const rows = pairs.map(([text, x]) => ({ [first]: text, [second]: x }));
      const table = readTable(writeTable(rows, { delimiter }));
      expect(table.text(first)).toEqual(pairs.map(([text]) => text));
      expect([...table.numbers(second)]).toEqual(pairs.map(([, x]) => x ?? NaN));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
  const column = ["a", "b", "c", "total"];
  expect(readTable(writeTable(column.map((name) => ({ name })))).text("name")).toEqual(column);
});

test("a total is still refused in what R and spreadsheets write", () => {
  for (const text of [
    "name,x\na,1\nb,2\nTotal,3\n",
    '"name","x"\n"a",1\n"b",2\n"Total",3\n',
    '"name, first",x\na,1\nb,2\nTotal,3\n',
    '"name"\n"a"\n"b"\n"Total"\n',
  ])
    expect(() => readTable(text)).toThrow("seems to sum up");
});
