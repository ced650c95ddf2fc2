// Studies in which the covariate x has no effect. Each takes an image set and a generator.
import { list } from "./image-sets.mjs";

/** Images less the set's mean. With random signs they are symmetric, so a spread moves no median. */
export function deviations({ centre, draw }, n, rng, isSymmetric = false) {
  return draw(n, rng).map((image) => {
    const sign = isSymmetric && rng.integer(2) ? -1 : 1;
    return image.map((y, d) => sign * (y - centre[d]));
  });
}

export const add = (image, weight, other) => image.map((y, d) => y + weight * other[d]);
const normals = (n, rng) => list(n, () => rng.normal());

/** Groups of the given sizes. The first has `spread` times the sd of the rest. */
const groups =
  (sizes, spread = 1) =>
  (set, rng) => {
    const level = sizes.flatMap((size, k) => list(size, () => k));
    const images =
      spread === 1
        ? set.draw(level.length, rng)
        : deviations(set, level.length, rng, true).map((own, i) =>
            add(set.centre, level[i] === 0 ? spread : 1, own),
          );
    const x = level.map((k) => (sizes.length === 2 ? k === 0 : `level ${k}`));
    return { images, covariates: { x } };
  };

/** Each person's scans are their own image, plus half of another's deviation each time. */
function scans(set, counts, rng, slopeSd = 0) {
  const person = counts.flatMap((count, k) => list(count, () => k));
  const visit = counts.flatMap((count) => list(count, (j) => j));
  const own = set.draw(counts.length, rng);
  const slopes = deviations(set, counts.length, rng, true);
  const images = deviations(set, person.length, rng).map((noise, i) =>
    add(add(own[person[i]], 0.5, noise), slopeSd * visit[i], slopes[person[i]]),
  );
  return { images, person: person.map((k) => `person ${k}`), number: person, visit };
}

export const matched = (people, count, code, slopeSd) => (set, rng) => {
  const { images, person, visit } = scans(
    set,
    list(people, () => count),
    rng,
    slopeSd,
  );
  return { images, covariates: { x: visit.map(code), person } };
};

const repeated = (people, kind) => (set, rng) => {
  const counts = list(people, (k) => 1 + ((k + rng.integer(2)) % 5));
  const { images, person, number, visit } = scans(set, counts, rng, kind === "within" ? 0.3 : 0);
  const group = number.map((k) => k % 2 === 1);
  const covariates = kind === "within" ? { x: visit, group } : { x: group, visit };
  return { images, covariates, blocks: person };
};

const oneSample = (n) => (set, rng) => {
  const images = set.draw(2 * n, rng);
  return { images: list(n, (i) => add(images[i], -1, images[n + i])), covariates: {} };
};

const withOthers = (n, count) => (set, rng) => ({
  images: set.draw(n, rng),
  covariates: {
    x: list(n, (i) => i % 2 === 1),
    ...Object.fromEntries(list(count, (k) => [`other ${k}`, normals(n, rng)])),
  },
});

/** A normal covariate. In the first quarter of the map, the sd at x is `spread(x)` times the rest's. */
const continuous = (n, spread) => (set, rng) => {
  const x = normals(n, rng);
  const images = deviations(set, n, rng, true).map((own, i) =>
    own.map((y, d) => set.centre[d] + y * (d < own.length / 4 ? spread(x[i]) : 1)),
  );
  return { images, covariates: { x } };
};

/** Three in ten of the images lack half of the grid, and all lack a twentieth at random. */
export const missing = (make) => (set, rng) => {
  const study = make(set, rng);
  const images = study.images.map((image) => {
    const end = rng.uniform() < 0.3 ? image.length / 2 : Infinity;
    return image.map((y, d) => (d >= end || rng.uniform() < 0.05 ? NaN : y));
  });
  return { ...study, images };
};

const last = (count) => (visit) => visit === count - 1;

export const PLAIN_DESIGNS = {
  "6 pairs": matched(6, 2, last(2)),
  "10 pairs": matched(10, 2, last(2)),
  "20 pairs": matched(20, 2, last(2)),
  "8 triples": matched(8, 3, last(3)),
  "one sample of 8": oneSample(8),
  "one sample of 25": oneSample(25),
  "1 of 40": groups([1, 39]),
  "3 of 40": groups([3, 37]),
  "5 of 80": groups([5, 75]),
  "8 of 80": groups([8, 72]),
  "15 of 80": groups([15, 65]),
  "5 of 10": groups([5, 5]),
  "12 of 40, 2.5 times the sd": groups([12, 28], 2.5),
  "15 of 100, 1.5 times the sd": groups([15, 85], 1.5),
  "6 of 60, 1.5 times the sd": groups([6, 54], 1.5),
  "3 of 40, 2.5 times the sd": groups([3, 37], 2.5),
  "10 other covariates for 20": withOthers(20, 10),
  "9 other covariates for 40": withOthers(40, 9),
  "a skewed covariate for 40": (set, rng) => ({
    images: set.draw(40, rng),
    covariates: { x: normals(40, rng).map(Math.exp) },
  }),
  "a normal covariate for 36": continuous(36, () => 1),
  "the same, sd 0.5 + abs(x) in a quarter": continuous(36, (x) => 0.5 + Math.abs(x)),
  "12 people, 1 to 5 scans, between": repeated(12, "between"),
  "30 people, 1 to 5 scans, between": repeated(30, "between"),
  "12 people, 1 to 5 scans, within": repeated(12, "within"),
  "30 people, 1 to 5 scans, within": repeated(30, "within"),
  "10 people as a factor, 6 scans, slopes vary": matched(10, 6, Number, 0.3),
  "joint: 3 groups of 12": groups([12, 12, 12]),
  "joint: 10, 15 and 25, 2 times the sd": groups([10, 15, 25], 2),
  "joint: 12 triples": matched(12, 3, (visit) => `visit ${visit}`),
  "missing: 20 pairs": missing(matched(20, 2, last(2))),
  "missing: 3 of 40": missing(groups([3, 37])),
  "missing: 12 of 40, 2.5 times the sd": missing(groups([12, 28], 2.5)),
  "missing: 9 other covariates for 40": missing(withOthers(40, 9)),
  "missing: a normal covariate for 36": missing(continuous(36, () => 1)),
  "missing: 12 people, 1 to 5 scans, between": missing(repeated(12, "between")),
};
