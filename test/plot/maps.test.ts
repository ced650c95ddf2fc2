import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { loadFit } from "../../src";
import { plotMontage, plotPosteriorMaps, plotProfile, plotSlices } from "../../src/plot";
import { PALE, VERMILION } from "../../src/plot/colors";
import { toPngUrl } from "../../src/plot/maps/png";
import { createRng } from "../../src/random/rng";
import { graph, lattice } from "../../src/spatial";
import { expectClose } from "../diagnostics/support";
import { parse, readAxis, readPng } from "./support";

/** Each tile as rows of letters: red, blue, 0 for neutral, grey, and a dot for blank. */
function readTiles({ all }) {
  return all("g[stroke-width][shape-rendering]").map((tile) => {
    const rows = [];
    for (const path of tile.children) {
      const color = path.getAttribute("stroke");
      const lean = parseInt(color.slice(1, 3), 16) - parseInt(color.slice(5), 16);
      const letter = color === PALE ? "g" : ["b", "0", "r"][Math.sign(lean) + 1];
      let [x, y] = [0, -0.5];
      for (const [, dx, dy, run] of path.getAttribute("d").matchAll(/m(\S+) ([^h]+)h(\d+)/g)) {
        [x, y] = [x + Number(dx), y + Number(dy)];
        for (let i = 0; i < run; i++) (rows[y] ??= [])[x++] = letter;
      }
    }
    return rows.map((row) => Array.from(row, (letter) => letter ?? ".").join("")).join("/");
  });
}

function coefficient(z, pFwe) {
  const [mean, ones] = [Float64Array.from(z), Float64Array.from(z, () => 1)];
  return {
    mean,
    sd: ones,
    standardized: mean,
    z: mean,
    pFwe,
    unsmoothed: { estimate: mean, se: ones },
  };
}

const flat = lattice({ shape: [3, 2], mask: [1, 1, 1, 0, 1, 1] });
const maps = coefficient([9, 0, -1, 5, NaN], [0.01, 1, 0.05, 0.2, NaN]);

test("the first axis runs right, the second up, and the scale is centred on 0", async () => {
  const figure = await parse(plotSlices(flat, maps.mean, { label: "<b>&" }));
  expect(readTiles(figure)).toEqual([".r/r0b"]);
  expect(figure.texts).toEqual(expect.arrayContaining(["−8", "0", "8", "<b>&"]));
  expect(readTiles(await parse(plotSlices(flat, maps.mean, { range: [-1, 20] })))[0]).toMatch(
    /r.b$/,
  );
});

test("a coefficient is thresholded on pFwe unless told otherwise", async () => {
  const tiles = async (...given) => readTiles(await parse(plotSlices(flat, ...given)))[0];
  expect(await tiles(maps)).toBe(".g/rgb");
  expect(await tiles(maps, { threshold: 0.01 })).toBe(".g/rgg");
  expect(await tiles(maps, { threshold: false })).toBe(".r/r0b");
  expect(await tiles(maps.mean, { pFwe: maps.pFwe })).toBe(".g/rgb");
  const untested = { ...maps, z: maps.z.map(() => NaN), pFwe: maps.z.map(() => NaN) };
  expect(await tiles(untested)).toBe(".r/r0b");
  await expect(tiles(untested, { threshold: 0.05 })).rejects.toThrow("no pFwe");
});

test("slices follow the affine and the voxel sizes", async () => {
  const affine = [
    [-1, 0, 0, 0],
    [0, 2, 0, 0],
    [0, 0, 4, 0],
    [0, 0, 0, 1],
  ];
  const shape = [2, 2, 2];
  const mask = { data: new Uint8Array(8).fill(1), shape, stride: [1, 2, 4], offset: 0, affine };
  // The peak is at i = 0, j = 1, k = 0: right, anterior and inferior.
  const figure = await parse(plotSlices(lattice({ shape, mask }), [0, 0, -3, 0, 0, 0, 0, 0]));
  expect(readTiles(figure)).toEqual(["00/0b", "00/0b", "0b/00"]);
  expect(figure.texts.slice(0, 9).join()).toBe("x = 0 mm,P,A,y = 2 mm,L,R,z = 0 mm,L,R");
  const aspects = figure.all("g[stroke-width][shape-rendering]").map((tile) => {
    const [across, up] = tile
      .getAttribute("transform")
      .match(/[\d.]+/g)
      .slice(2);
    return up / across;
  });
  expectClose(aspects, [2, 4, 2], 1e-3);
});

test("a montage cuts where it is told, and owns up to what it misses", async () => {
  const space = lattice({ shape: [2, 2, 3] });
  const z = [1, 0, 0, 0, 5, 5, 5, 5, 0, 0, 0, -1];
  const pFwe = z.map((value) => (value === 0 ? 1 : 0.01));
  const figure = await parse(plotMontage(space, z, { pFwe, slices: [2, 0] }));
  expect(readTiles(figure)).toEqual(["gb/gg", "gg/rg"]);
  expect(figure.texts).toContain("4 of those that pass lie in other slices.");
  expect(readTiles(await parse(plotMontage(space, z, { axis: 0 })))).toEqual([
    "00/rr/r0",
    "0b/rr/00",
  ]);
});

test.each([15, 91])(
  "%i slices of noise over a whole brain's grid take under 2 MB",
  async (slices) => {
    const space = lattice({ shape: [91, 109, 91] });
    const rng = createRng(1);
    const svg = await plotMontage(
      space,
      new Float64Array(space.size).map(() => rng.uniform()),
      { slices },
    );
    expect(svg.match(/>k = /g)).toHaveLength(slices);
    expect(Buffer.byteLength(svg)).toBeLessThan(2e6);
  },
);

test("a PNG holds its pixels and the standard's checksum", () => {
  const url = toPngUrl(Uint8Array.of(0, 1, 1, 1, 0, 0), 3, ["#000000", "#ff800140"]);
  const png = Buffer.from(url.split(",")[1], "base64");
  expect(png.toString("hex", 16, 29)).toBe("00000003000000020803000000");
  expect(png.toString("hex", 41, 47)).toBe("000000ff8001");
  expect(png.toString("hex", 55, 61)).toBe("74524e53ff40");
  expect([...inflateSync(png.subarray(73, -16))]).toEqual([0, 0, 1, 1, 0, 1, 0, 0]);
  expect(png.subarray(-4).toString("hex")).toBe("ae426082");
});

test("mean, sd and standardised maps stand in a row", async () => {
  const standardized = maps.mean.map((x) => -x);
  const row = readTiles(await parse(plotPosteriorMaps(flat, { ...maps, standardized })));
  expect([row.length, row[0], row[2]]).toEqual([3, ".r/r0b", ".b/b0r"]);
  expect(
    readTiles(await parse(plotPosteriorMaps(flat, { mean: maps.mean, sd: maps.sd }))),
  ).toHaveLength(2);
});

test("a profile has its band, a gap outside the mask, and a bar where pFwe passes", async () => {
  const space = lattice({ shape: [6], mask: [1, 1, 1, 0, 1, 1] });
  const figure = await parse(plotProfile(space, coefficient([0, 0, 0, 4, 1], [1, 1, 1, 0.01, 1])));
  const [across, up] = [readAxis(figure, 0, ["0", "5"]), readAxis(figure, 1, ["0", "4"])];
  const bars = figure.all(`g[fill="${VERMILION}"] > rect`);
  expectClose(
    bars.map((bar) => across(bar.getAttribute("x"))),
    [3.5],
    0.01,
  );
  const band = figure.all('g[fill="#dddddd"] > path')[0].getAttribute("d");
  expect(band.match(/M/g)).toHaveLength(2);
  const heights = band.match(/(?<=,)[\d.]+/g).map(up);
  expectClose([Math.min(...heights), Math.max(...heights)], [-1.96, 5.96], 0.01);
});

test("the maps of a test need no posterior, and a joint test no estimate", async () => {
  const { z, pFwe } = maps;
  const joint = { z, pFwe, pFdr: [0.01, 1, 1, 0.01, NaN] };
  const tested = { ...joint, unsmoothed: { estimate: z.map((x) => -x), se: maps.sd } };
  for (const given of [joint, tested]) {
    for (const plot of [plotSlices, plotMontage]) {
      expect(readTiles(await parse(plot(flat, given)))).toEqual([".g/rgb"]);
    }
  }
  const byFdr = await parse(plotSlices(flat, tested, { by: "pFdr" }));
  expect([...readTiles(byFdr), byFdr.texts.at(-2)]).toEqual([".r/rgg", "pFdr above 0.05"]);
  expect(readTiles(await parse(plotPosteriorMaps(flat, joint)))).toEqual([".r/r0b"]);
  const row = await parse(plotPosteriorMaps(flat, tested));
  expect(row.texts.slice(0, 3)).toEqual(["estimate", "standard error", "z"]);
  expect(readTiles(row)[0]).toBe(".b/b0r");

  const keysOf = async (given) => (await parse(plotProfile(lattice({ shape: [5] }), given))).texts;
  expect((await keysOf(tested)).slice(0, 3)).toEqual(["estimate", "its 95% band", "pFwe ≤ 0.05"]);
  expect((await keysOf(joint)).slice(0, 2)).toEqual(["z", "pFwe ≤ 0.05"]);
});

test("the maps of a fit in the first stored format are drawn", async () => {
  const fit = loadFit(readFileSync(`${__dirname}/../fixtures/format-1/stm.fit`));
  const textsOf = async (plot, given) => (await parse(plot(fit.space, given))).texts;
  expect(await textsOf(plotSlices, fit.maps.beta.age)).toContain("pFwe above 0.05");
  expect(await textsOf(plotMontage, fit.maps.beta.intercept)).toContain("posterior mean");
  expect(await textsOf(plotPosteriorMaps, fit.maps.beta.age)).toContain("mean / sd");
});

describe("in mm", () => {
  const image = (shape, rows, valueAt) => ({
    data: Array.from({ length: shape[0] * shape[1] * shape[2] }, (_, cell) => valueAt(cell)),
    shape,
    stride: [1, shape[0], shape[0] * shape[1]],
    offset: 0,
    affine: [...rows, [0, 0, 0, 1]],
  });
  // x is 4 and 0, y is -6 and -2, and z is 10 and 12.5.
  const rows = [
    [-4, 0, 0, 4],
    [0, 4, 0, -6],
    [0, 0, 2.5, 10],
  ];
  const space = lattice({ mask: image([2, 2, 2], rows, () => 1) });
  const z = [5, 0, 0, 0, 0, 0, 0, 0];
  const found = { z, pFwe: z.map((score) => (score ? 0.01 : 1)) };
  const captionsOf = async (pending) => (await parse(pending)).texts.filter((t) => / mm$/.test(t));

  test("slices are chosen and labelled", async () => {
    expect(await captionsOf(plotSlices(space, found, { mm: [1, -3, 13] }))).toEqual([
      "x = 0 mm",
      "y = −2 mm",
      "z = 12.5 mm",
    ]);
    expect(await captionsOf(plotMontage(space, found, { axis: 0, mm: [0, 5] }))).toEqual([
      "x = 0 mm",
      "x = 4 mm",
    ]);
    const tilted = lattice({ mask: image([2, 2, 2], rows.with(2, [0, 1, 2.5, 10]), () => 1) });
    expect(await captionsOf(plotMontage(tilted, z))).toEqual(["z ≈ 10.5 mm", "z ≈ 13 mm"]);
    const sized = lattice({ shape: [2, 2, 2], voxelSize: [1, 1, 0.025] });
    expect(await captionsOf(plotMontage(sized, z))).toEqual(["z = 0 mm", "z = 0.025 mm"]);
    await expect(plotSlices(space, z, { mm: [40, -3, 13] })).rejects.toThrow("outside the grid");
    await expect(plotMontage(flat, maps, { mm: [0] })).rejects.toThrow("mm needs a lattice with");
  });

  test("an underlay on another grid lines up, and widens the view", async () => {
    // Its first axis is y and its second x, in 1 mm steps, from -9.5. It is brightest around the peak.
    const own = [
      [0, 1, 0, -9.5],
      [1, 0, 0, -11.5],
      [0, 0, 20, 0],
    ];
    const underlay = image([16, 20, 3], own, (cell) => {
      const [x, y] = [(Math.floor(cell / 16) % 20) - 9.5, (cell % 16) - 11.5];
      return Math.abs(x - 4) < 2 && Math.abs(y + 6) < 2 ? 100 : x < -6 ? 0 : 30;
    });
    const figure = await parse(plotMontage(space, found, { underlay, slices: [0] }));
    // The view runs from x = -6 to 10 and y = -12 to 4, and only what passes is painted.
    expect(readTiles(figure)).toEqual(["//..r"]);
    const { columns, rows: height, colorAt } = readPng(figure.all("image")[0]);
    const greyAt = (column, row) =>
      colorAt((columns * (column + 0.5)) / 4, (height * (row + 0.5)) / 4)[0];
    const greys = [0, 1, 2, 3].map((row) => [0, 1, 2, 3].map((column) => greyAt(column, row)));
    expect(greys.flat().map((grey) => Math.round(grey / 22))).toEqual(
      Array(16).fill(3).with(10, 10),
    );
  });

  test("an underlay that cannot line up is refused", async () => {
    for (const [underlay, message] of [
      [[1, 2, 3], "underlay has shape 3, but the space has 2 x 2 x 2"],
      [image([2, 2, 2], rows.with(0, [1, 0, 0, 90]), (i) => i), "wholly outside the mask"],
      [Array(8).fill(NaN), "no finite values"],
      ["t1.nii", "underlay must be an array"],
    ]) {
      await expect(plotSlices(space, z, { underlay })).rejects.toThrow(message);
    }
  });
});

test("what cannot be drawn is refused by name", async () => {
  for (const [call, message] of [
    [() => plotSlices(flat, [1, 2]), "map has 2 values, but the space has 5"],
    [() => plotSlices(flat, undefined), "map must be an array"],
    [() => plotSlices(graph({ size: 2, edges: [[0, 1]] }), [1, 2]), "is a graph"],
    [() => plotSlices(flat, maps, { at: [3, 0] }), "at[0] must be less than 3"],
    [() => plotSlices(flat, maps, { range: [1, 1] }), "range must be two numbers"],
    [() => plotMontage(flat, maps, { slices: [1] }), "slices[0] must be less than 1"],
    [() => plotPosteriorMaps(flat, maps.mean), "maps must be a fit's maps"],
    [() => plotProfile(flat, maps), "one dimension"],
    [() => plotSlices(flat, { age: maps }), "but has only age"],
    [() => plotSlices(flat, maps, { by: "pTfce" }), "no pTfce"],
  ]) {
    await expect(call()).rejects.toThrow(message);
  }
});
