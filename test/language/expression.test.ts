import { defineModel, InputError } from "../../src";
import { expectClose, expectGradient, inspect } from "./support";

// s is a scalar, v a vector and w a 2 x 3 matrix, at these values.
const [S, V, W] = [
  0.7,
  [0.2, 0.5, 0.9],
  [
    [1, 2, 3],
    [-4, 5, 6.5],
  ],
];
const each = (f) => V.map(f);
const view = { data: [9, 3, 9, 2, 9, 1], shape: [3], stride: [-2], offset: 5 };
const columnMajor = { data: [0, 1, 4, 2, 5, 3, 6], shape: [2, 3], stride: [1, 2], offset: 1 };
const sumOfExp = V.reduce((sum, x) => sum + Math.exp(x), 0);
const logSumExp = (list) => Math.log(list.reduce((sum, x) => sum + Math.exp(x), 0));

const CASES = [
  [({ v, s }) => v.add(s).sub([1, 2, 3]).mul(2).div(v), each((x, i) => ((x + S - i - 1) * 2) / x)],
  [({ m, s }) => m.sub(1, s), 1 - S],
  [({ m, s }) => m.div(m.add(m.mul([1, 2], s), 1), 4), [(S + 1) / 4, (2 * S + 1) / 4]],
  [({ v }) => v.mul(view), each((x, i) => x * (i + 1))],
  [({ w, v }) => w.add(v), W.map((row) => row.map((x, j) => x + V[j]))],
  [({ v, s }) => v.pow(s).add(v.pow(2)), each((x) => x ** S + x * x)],
  [({ m, s }) => m.of([0, 2]).pow(s), [0, 2 ** S]],
  [({ v, s }) => v.max(s).sub(v.min(0.4)), each((x) => Math.max(x, S) - Math.min(x, 0.4))],
  [({ v }) => v.neg().abs(), V],
  [({ s }) => s.mul([0, 4]).sqrt(), [0, 2 * Math.sqrt(S)]],
  [({ s }) => s.mul([0, 1]).pow(0.3), [0, S ** 0.3]],
  [({ s }) => s.mul([0, 1]).log().logAddExp(0), [0, Math.log1p(S)]],
  ...["sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tanh"].map((f) => [
    ({ v }) => v[f](),
    each((x) => Math[f](x)),
  ]),
  [({ v }) => v.logistic(), each((x) => 1 / (1 + Math.exp(-x)))],
  [({ v }) => v.logit(), each((x) => Math.log(x / (1 - x)))],
  [({ v }) => v.log1pExp(), each((x) => Math.log(1 + Math.exp(x)))],
  [({ v }) => v.add(1000).log1pExp(), each((x) => x + 1000)],
  [({ v }) => v.slice(1, 2).logGamma(), [Math.log(Math.PI) / 2]],
  [({ s }) => s.add(1.959963984540054 - S).normalCdf(), 0.975],
  [({ v, s }) => v.logAddExp(s), each((x) => Math.log(Math.exp(x) + Math.exp(S)))],
  [({ v }) => v.add(1000).logSumExp(), 1000 + Math.log(sumOfExp)],
  [({ v }) => v.softmax(), each((x) => Math.exp(x) / sumOfExp)],
  [({ w }) => w.sum().add(w.mean()), 13.5 + 13.5 / 6],
  [({ m, v, s }) => m.add(s, v, [1, 2, 3], 10), each((x, i) => S + x + i + 11)],
  [({ m, v, s }) => m.mul(2, s, v).mul(v, 3).add(1, s), each((x) => 6 * S * x * x + 1 + S)],
  [({ m, v }) => m.add(v), V],
  [({ m, v, s }) => [s, 2, v].reduce(m.add), each((x) => S + 2 + x)],
  [({ m, v }) => [...v].reduce(m.sub), 0.2 - 0.5 - 0.9],
  [({ m, s }) => Array.from([s, 1], m.of).map(m.of), [S, 1]],
  [({ v, s }) => v.max(0.3, s).min(2, 0.8), [S, S, 0.8]],
  [({ s }) => s.logAddExp(0, 1), Math.log(Math.exp(S) + 1 + Math.E)],
  [({ v }) => v.mul([true, false, true]), [0.2, 0, 0.9]],
  [({ w }) => w.sum({ axis: 1 }), [6, 7.5]],
  [({ w }) => w.sum({ axis: 0 }), [-3, 7, 9.5]],
  [({ w, v }) => w.mean({ axis: 1 }).add(v.sum({ axis: 0 })), [3.6, 4.1]],
  [({ w }) => w.mean({ axis: 0 }), [-1.5, 3.5, 4.75]],
  [({ w }) => w.add(1000).logSumExp({ axis: 1 }), W.map((row) => 1000 + logSumExp(row))],
  [({ w }) => w.logSumExp({ axis: 0 }), V.map((_, j) => logSumExp([W[0][j], W[1][j]]))],
  [({ w }) => w.logSumExp(), logSumExp(W.flat())],
  [({ w }) => w.softmax({ axis: 1 }), W.map((row) => row.map((x) => Math.exp(x - logSumExp(row))))],
  [({ w }) => w.softmax({ axis: 0 }).at(0), V.map((_, j) => 1 / (1 + Math.exp(W[1][j] - W[0][j])))],
  // Empty values.
  [({ m, v, s }) => m.concat(v.slice(2, 2), s, v.take([]).exp(), []), [S]],
  [({ m, v, s }) => m.matmul([], v).add(s).sum().add(s), S],
  [({ m, s }) => m.matmul([[], []], m.flat("none", { size: 0 })).add(s), [S, S]],
  [({ v, s }) => v.slice(3).logSumExp().logAddExp(s), S],
  [({ v }) => v.recurrence([]), V],
  [({ v }) => v.cumsum(), [0.2, 0.7, 1.6]],
  [({ v, s }) => v.recurrence(s), [0.2, 0.64, 0.9 + 0.7 * 0.64]],
  [({ v, s }) => v.recurrence([s, 2]), [0.2, 0.64, 0.9 + 0.7 * 0.64 + 0.4]],
  [({ v, w }) => [v.at(-1), w.at(1, 0), w.at(0).at(1), v.at(0)], [0.9, -4, 2, 0.2]],
  [({ v }) => v.slice(-2), [0.5, 0.9]],
  [({ w }) => w.slice(1), [W[1]]],
  [({ v }) => v.take([2, 2, 0]), [0.9, 0.9, 0.2]],
  [({ w }) => w.take([1, 0]), [W[1], W[0]]],
  [({ w }) => w.reshape([3, 2]).at(1), [3, -4]],
  [
    ({ w }) => w.transpose(),
    [
      [1, -4],
      [2, 5],
      [3, 6.5],
    ],
  ],
  [
    ({ v }) => v.slice(1).diagonal(),
    [
      [0.5, 0],
      [0, 0.9],
    ],
  ],
  [({ v }) => v.dot([1, 2, 3]), 3.9],
  [({ w, v }) => w.matmul(v), [3.9, 7.55]],
  [({ m, v }) => m.matmul(columnMajor, v), [3.9, 8.7]],
  [({ m, w }) => m.matmul([1, -1], w), [5, -3, -3.5]],
  [({ w }) => w.matmul(w.transpose()).diagonal(), [14, 83.25]],
  [
    ({ m, s }) =>
      m
        .of([
          [4, s],
          [s, 1],
        ])
        .cholesky(),
    [
      [2, 0],
      [0.35, Math.sqrt(1 - 0.35 ** 2)],
    ],
  ],
  [
    ({ m, s }) => m.identity(2).mul(s),
    [
      [S, 0],
      [0, S],
    ],
  ],
  [({ m, s, v }) => m.concat(s, [1, 2], v), [S, 1, 2, ...V]],
  [({ m, v }) => m.of([v, [1, 2, 3]]), [V, [1, 2, 3]]],
  [({ v }) => [...v].reverse(), [0.9, 0.5, 0.2]],
  // Each of these is rewritten, and would overflow or lose its digits as it stands.
  [({ v }) => v.add(1000).exp().log(), each((x) => x + 1000)],
  [({ v }) => v.sub(1000).logistic().log(), each((x) => x - 1000)],
  [({ m, v }) => m.sub(1, v.add(50).logistic()).log(), each((x) => -x - 50)],
  [({ v }) => v.sqrt().log(), each((x) => Math.log(x) / 2)],
];

const declare = (m) => ({
  m,
  s: m.flat("s"),
  v: m.flat("v", { size: 3 }),
  w: m.flat("w", { size: [2, 3] }),
});
const shapeOf = (value) => (Array.isArray(value) ? [value.length, ...shapeOf(value[0])] : []);

test.each(CASES.map((row) => [String(row[0]).replace(/\s+/g, " "), ...row]))(
  "%s",
  (_, formula, expected) => {
    const point = [S, V, W].flat(2);
    const { target, outputs, definition } = inspect((m) => {
      const result = m.of(formula(declare(m)));
      m.addLogDensity(result);
      return { result };
    });
    expect(definition.outputs[0].shape).toEqual(shapeOf(expected));
    expectClose(outputs(point).result, expected);
    expectClose(
      target.logDensity(point),
      [expected].flat(2).reduce((a, b) => a + b),
    );
    expectGradient(target, point);
  },
);

test.each([
  [({ s }) => s + 1, /s \(a scalar\) is a formula.*a\.add\(b\)/],
  [({ s }) => 2 * s, /a\.mul\(b\)/],
  [({ s, v }) => Math.exp(s.mul(v)), /expression of s, v \(a vector of 3\).*a\.exp\(\)/],
  [({ s }) => s > 0, /defineDensity/],
  [({ s }) => Float64Array.of(s), /is a formula/],
  [({ v }) => v[0] + 1, /v \(a vector of 3\) is not an array: write e\.at\(0\)/],
  [
    ({ v }) => v.add([1, 2]),
    /do not match in add, of v \(a vector of 3\) and data \(a vector of 2\)/,
  ],
  [({ v }) => v.mul([1]), /do not match in mul/],
  [({ w }) => w.matmul([1, 2]), /matmul, of w \(a 2 x 3 matrix\)/],
  [({ v }) => v.add([1, NaN, 3]), /add's argument\[1\] must be a finite number, but is NaN/],
  [({ v }) => v.add(["1", 2, 3]), /argument\[0\] must be a finite number, but is "1"/],
  [({ v }) => v.add([1, null, 3]), /argument\[1\] must be a finite number, but is null/],
  [({ v }) => v.add(undefined), /must be a number, an array or an expression, but is undefined/],
  [({ v }) => v.add([]), /do not match in add/],
  [({ v }) => v.map((x) => x), /v \(a vector of 3\) is not an array.*\[\.\.\.e\]\.map/],
  [({ w }) => w.sum(1), /sum's argument must be an object, such as \{ axis: 1 \}, but is 1/],
  [({ v }) => v.sum({ axis: 1 }), /sum on axis 1 needs a matrix, but has v/],
  [({ w }) => w.mean({ axis: 2 }), /mean's axis must be at most 1/],
  [({ w }) => w.softmax(), /softmax without an axis needs a vector/],
  [({ v }) => v.slice(0, 0).mean(), /no elements to average/],
  [({ m, s }) => m.sub(1, s, s), /m.sub has no use for argument 3/],
  [({ v }) => v.log(10), /log has no use for argument 1/],
  [({ w }) => w.at(0, 0, 0), /at has no use for argument 3/],
  [({ m, s }) => [1, 2].reduce(m.add, s), /cannot tell these four arguments/],
  [({ v }) => v.add([1, 2, 0].map(Math.log)), /write m.of\(data\).log\(\)/],
  [({ m }) => m.of([[1, 2], [3]]), /\[1\] is a vector of 1, but .*\[0\] is a vector of 2/],
  [
    ({ m }) =>
      m.of([
        [1, 2],
        [3, NaN],
      ]),
    /\[1\]\[1\] must be a finite number/,
  ],
  [({ m }) => m.of([[[1]]]), /more than two dimensions/],
  [({ v }) => v.take([0, 3]), /indices\[1\] is 3, but .* 0 to 2 for v/],
  [({ v }) => v.take(["a"]), /indices\[0\] is "a"/],
  [({ v }) => v.at(3), /is 3, but .* -3 to 2 for v/],
  [({ v }) => v.at(0, 0), /at needs a matrix, but has v/],
  [({ s }) => s.at(0), /at needs a vector or a matrix, but has s/],
  [({ v }) => v.slice(0, 4), /slice is 4/],
  [({ v }) => v.slice(2, 1), /runs backward/],
  [({ w }) => w.reshape(5), /w \(a 2 x 3 matrix\) cannot be reshaped/],
  [({ w }) => w.cholesky(), /square matrix, but has w/],
  [({ m }) => m.identity(1e5), /a model may hold/],
])("mistake %# gets a message that says what is wrong", (formula, message) => {
  const define = () => defineModel((m) => void formula(declare(m)));
  expect(define).toThrow(InputError);
  expect(define).toThrow(message);
});

test("a model copies its data, and refuses expressions of another model", () => {
  const data = Float64Array.of(1, 2);
  let leaked;
  const { outputs } = inspect((m) => ({ y: (leaked = m.flat("a")).mul(data) }));
  data.fill(0);
  expect(outputs([3]).y).toEqual([3, 6]);
  expect(() => defineModel((m) => ({ b: m.flat("b").add(leaked) }))).toThrow(/another model/);
});
