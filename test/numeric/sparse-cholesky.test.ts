import { LANES, SparseCholesky } from "../../src/numeric/sparse-cholesky";
import { finish } from "../../src/numeric/steps";
import { createRng } from "../../src/random/rng";
import { expectClose } from "../language/support";

test.each([0, 0.1, 1])(
  "a matrix with a full first row and a share %s of other entries is inverted",
  (share) => {
    const [rng, size] = [createRng(share), 13];
    const matrix = new Float64Array(size * size);
    for (let i = 0; i < size; i++) {
      matrix[i * size + i] = 2 * size;
      for (let j = 0; j < i; j++)
        if (j === 0 || rng.uniform() < share)
          matrix[i * size + j] = matrix[j * size + i] = rng.normal();
    }
    const factor = finish(SparseCholesky.of(matrix.slice(), size));
    const vector = new Float64Array(size).map(() => rng.normal());
    const times = (x) =>
      Array.from(x, (_, i) => x.reduce((sum, value, j) => sum + matrix[i * size + j] * value, 0));
    expectClose(times(factor.solve(vector)), [...vector]);

    // x = U^-1 z has x' A x = z' z.
    const lanes = new Float64Array(LANES * size).map(() => rng.normal());
    const solved = lanes.slice();
    factor.solveUpper(solved);
    for (let lane = 0; lane < LANES; lane++) {
      const [z, x] = [lanes, solved].map((all) => all.filter((_, i) => i % LANES === lane));
      expectClose(
        times(x).reduce((sum, value, i) => sum + value * x[i], 0),
        Math.hypot(...z) ** 2,
      );
    }
  },
);

test("an indefinite matrix has no factor", () => {
  expect(finish(SparseCholesky.of(Float64Array.of(1, 2, 2, 1), 2))).toBeUndefined();
});
