// Images with no known effect, for the studies of the image tests.
import { readFileSync } from "node:fs";
import { lattice, mesh } from "ergodic";
import { readTable } from "ergodic/io";
import { publicData } from "./measure.mjs";

export const readPublic = (path) => readTable(readFileSync(publicData(`stm/${path}`), "utf8"));
const columns = (table, pattern) => table.matrix(table.names.filter((name) => pattern.test(name)));

export const list = (length, make) => Array.from({ length }, (_, i) => make(i));
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The ABIDE slice, with each image spread over the grid that holds its voxels. */
export function abideSlice() {
  const voxels = readPublic("abide_falff_slice/voxels.csv");
  const [x, y] = ["x", "y"].map((name) => {
    const values = voxels.numbers(name);
    const least = Math.min(...values);
    return values.map((value) => value - least);
  });
  const shape = [Math.max(...x) + 1, Math.max(...y) + 1];
  const onGrid = (values) => {
    const grid = new Float64Array(shape[0] * shape[1]);
    values.forEach((value, i) => (grid[x[i] + shape[0] * y[i]] = value));
    return grid;
  };
  const space = lattice({ shape, mask: onGrid(x.map(() => 1)) });
  return { space, images: columns(readPublic("abide_falff_slice/falff.csv"), /./).map(onGrid) };
}

/** `draw(n, rng)` gives n independent images, and `centre` and `sd` describe each cell. */
function resampled({ space, images }) {
  const known = (d) => images.map((image) => image[d]).filter(Number.isFinite);
  const centre = images[0].map((_, d) => mean(known(d)));
  const sd = centre.map((middle, d) => Math.sqrt(mean(known(d).map((y) => (y - middle) ** 2))));
  const draw = (n, rng) => {
    const left = [];
    return list(n, () => {
      if (left.length === 0) left.push(...images);
      return left.splice(rng.integer(left.length), 1)[0];
    });
  };
  return { space, centre, sd, draw };
}

const whiteNoise = (shape) => () => {
  const space = lattice({ shape });
  const [centre, sd] = [10, 1].map((value) => new Float64Array(space.size).fill(value));
  const draw = (n, rng) => list(n, () => centre.map((middle) => middle + rng.normal()));
  return { space, centre, sd, draw };
};

export const IMAGE_SETS = {
  noise: whiteNoise([12, 12]),
  line: whiteNoise([200]),
  plane: whiteNoise([24, 24]),
  volume: whiteNoise([12, 12, 12]),
  profiles: () =>
    resampled({
      space: lattice({ shape: [93] }),
      images: columns(readPublic("dti_md_profile_1d/profiles.csv"), /^p\d+$/),
    }),
  slice: () => resampled(abideSlice()),
  caudate: () =>
    resampled({
      space: mesh({
        vertices: columns(readPublic("sudmex_caudate_mesh/vertices.csv"), /./),
        triangles: columns(readPublic("sudmex_caudate_mesh/triangles.csv"), /./),
      }),
      images: columns(readPublic("sudmex_caudate_mesh/thickness.csv"), /^v\d+$/),
    }),
};
