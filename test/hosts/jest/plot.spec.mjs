// A user's tests with the manual's settings. They run as they are, and as CommonJS.
import { fitStm, lattice, loadFit, saveFit, simulateStm, toGrid } from "ergodic";
import { readNifti, readTable, writeNifti } from "ergodic/io";
import { plotSlices, plotTraces } from "ergodic/plot";

const space = lattice({ shape: [3, 3, 2] });
let fit;

beforeAll(async () => {
  const { data } = simulateStm({ space, subjects: 24, seed: 1 });
  fit = await fitStm(data, { seed: 1, warmup: 50, draws: 50, workers: 2, onWarning() {} });
});

test("a fit on workers has traces", async () => {
  expect(await plotTraces(fit.draws.nu)).toMatch(/^<svg[^]*age[^]*<\/svg>\s*$/);
});

test("its maps are saved, drawn and written", async () => {
  const { mean } = loadFit(saveFit(fit)).maps.beta.age;
  expect(await plotSlices(space, mean)).toMatch(/^<svg/);
  const affine = [0, 1, 2, 3].map((i) => [0, 1, 2, 3].map((j) => Number(i === j)));
  const like = { shape: [3, 3, 2], affine };
  const image = await readNifti(await writeNifti(toGrid(space, mean), { like, gzip: true }));
  expect(image.data[4]).toBeCloseTo(mean[4], 5);
  expect([...readTable("a,b\n1,2\n").numbers("b")]).toEqual([2]);
});
