import { bounded, defineDensity, defineModel, positive, real } from "../../src";
import { Hasher } from "../../src/random/hash";

const rows = [
  [1, 2],
  [3, 4],
  [5, 6],
];

function fingerprints(change = {}) {
  const { name = "b", family = "cauchy", prior = { scale: 2, size: 2 }, x = rows } = change;
  const { link = (e) => e.exp(), y = [1, 0, 4], outputs = (b) => ({ b }) } = change;
  return defineModel((m) => {
    const b = m[family](name, prior);
    m.poisson("y", { rate: link(m.matmul(x, b), m), observed: y });
    return outputs(b);
  }).definition.fingerprints;
}
const usual = fingerprints();

// Saved fits hold these. If this test fails, mend the code, and never the digests.
test("the fingerprints are those of the documented recipe, for ever", () => {
  const declarations = new Hasher();
  for (const call of [
    'm.cauchy("b",{"scale":#,"size":#})',
    "m.matmul(#,$0)",
    "exp($1)",
    'm.poisson("y",{"observed":#,"rate":$2})',
    'return("b",$0)',
  ])
    declarations.text(call);
  const data = new Hasher().numbers([2]).numbers([2]).words(Int32Array.of(3));
  for (const list of [...rows, [1, 0, 4]]) data.words(Int32Array.of(list.length)).numbers(list);
  expect(usual).toEqual({ data: data.digest(), declarations: declarations.digest() });
  expect(usual).toEqual({
    data: "3c87b3424f8166d59c255489633e7eae",
    declarations: "d26ac7e50350d744f02b3aa49569ae38",
  });
});

test("a method that the library writes with others counts as one call", () => {
  const found = defineModel((m) => void m.flat("a").logit().mean()).definition.fingerprints;
  const expected = new Hasher().text('m.flat("a")').text("logit($0)").text("mean($1)");
  expect(found).toEqual({ data: new Hasher().digest(), declarations: expected.digest() });
});

test("a density's fingerprints are of its constraints as they were written", () => {
  const parameters = { a: real(), b: positive({ size: 2 }), c: bounded(0, 1) };
  const { definition } = defineDensity({ parameters, logDensity: () => 0 });
  const declarations = new Hasher()
    .text('real("a",{})')
    .text('positive("b",{"size":#})')
    .text('bounded("c",{"lower":#,"upper":#})');
  expect(definition.fingerprints).toEqual({
    data: new Hasher().numbers([2]).numbers([0]).numbers([1]).digest(),
    declarations: declarations.digest(),
  });
});

test.each([
  { y: Int32Array.of(1, 0, 4) },
  { y: { data: [4, 0, 1], shape: [3], stride: [-1], offset: 2 } },
  { x: { data: [1, 3, 5, 2, 4, 6], shape: [3, 2], stride: [1, 3], offset: 0 } },
  { prior: { size: 2, location: undefined, scale: 2 } },
])("neither depends on containers or on the order of keys: %j", (change) => {
  expect(fingerprints(change)).toEqual(usual);
});

test.each([
  { y: [1, 4, 0] },
  { x: rows.map(([a, b]) => [b, a]) },
  { x: rows.slice(1), y: [0, 4] },
  { prior: { scale: 2 + 1e-15, size: 2 } },
])("other numbers change the data alone: %j", (change) => {
  const { data, declarations } = fingerprints(change);
  expect([data === usual.data, declarations === usual.declarations]).toEqual([false, true]);
});

test.each([
  { name: "c" },
  { family: "halfCauchy" },
  { prior: { scale: 2, size: 2, ordered: true } },
  { link: (e) => e.log1pExp() },
  { link: (e, m) => m.of(e.exp()) },
  { outputs: (b) => ({ slopes: b }) },
  { outputs: () => undefined },
])("another model changes the declarations alone: %#", (change) => {
  const { data, declarations } = fingerprints(change);
  expect([data === usual.data, declarations === usual.declarations]).toEqual([true, false]);
});

test("it matters which expression goes where, also inside a list", () => {
  const of = (pick) =>
    defineModel((m) => m.addLogDensity(pick(m.flat("a"), m.flat("b"), m))).definition.fingerprints;
  const all = [
    (a, b) => a.sub(b),
    (a, b) => b.sub(a),
    (a, b) => [a, b, 1],
    (a, b) => [a, 1, b],
    (a, b, m) => m.logpdf.normal(a, { mean: b, sd: 1 }),
    (a, b, m) => m.logpdf.normal(b, { mean: a, sd: 1 }),
  ];
  expect(new Set(all.map((pick) => of(pick).declarations)).size).toBe(all.length);
});
