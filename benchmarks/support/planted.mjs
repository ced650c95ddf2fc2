// Effects of known shape, planted in half of some images.
import { list } from "./image-sets.mjs";

function placesOf({ size, shape, cells, vertices }) {
  return list(size, (d) => {
    if (vertices) return Array.from(vertices.subarray(3 * d, 3 * d + 3));
    let stride = 1;
    return shape.map((extent) => Math.floor(cells[d] / ((stride *= extent) / extent)) % extent);
  });
}

/** Each location's distance from a random one, and the locations from the nearest on. */
function around(space, rng) {
  const places = placesOf(space);
  const middle = places[rng.integer(space.size)];
  const away = places.map((place) => Math.hypot(...place.map((x, axis) => x - middle[axis])));
  return { away, nearest: [...away.keys()].sort((a, b) => away[a] - away[b]) };
}

const countOf = ({ size }, share) => Math.max(1, Math.round(share * size));

/** A flat patch over a share of the map, in a ring of as many locations. Each shape gives a map, in sds. */
export const patch =
  (share, height, ring = 0) =>
  (space, rng) => {
    const [effect, count] = [new Float64Array(space.size), countOf(space, share)];
    const { nearest } = around(space, rng);
    nearest.slice(0, 2 * count).forEach((d, rank) => (effect[d] = rank < count ? height : ring));
    return effect;
  };

/** A Gaussian bump, which is over a tenth of its height in a share of the map. */
export const bump = (share, height) => (space, rng) => {
  const { away, nearest } = around(space, rng);
  const radius = away[nearest[countOf(space, share)]];
  return Float64Array.from(away, (distance) => height * 0.1 ** ((distance / radius) ** 2));
};

/** Two groups of the given sizes, of which the first, x, has the effect. */
export function plant({ space, sd, draw }, sizes, effect, rng) {
  const images = draw(sizes[0] + sizes[1], rng).map((image) => image.slice());
  for (const image of images.slice(0, sizes[0])) {
    space.cells.forEach((cell, d) => (image[cell] += effect[d] * sd[cell]));
  }
  return { images, covariates: { x: images.map((_, i) => i < sizes[0]) }, space };
}

/** A twentieth of all values are missing at random. */
export function withGaps(data, rng) {
  const images = data.images.map((image) => image.map((y) => (rng.uniform() < 0.05 ? NaN : y)));
  return { ...data, images };
}
