// Studies without the tested effect, in which something else could pass for it. Each takes an image set
// and a generator. Beside the data it may give `interactions`, and the name of what is `tested`.
import { list, mean } from "./image-sets.mjs";
import { add, deviations, matched, missing } from "./null-designs.mjs";

/** Deviations in units of each cell's sd. */
const scaled = (set, n, rng, isSymmetric) =>
  deviations(set, n, rng, isSymmetric).map((image) => image.map((y, d) => y / set.sd[d] || 0));

/** Nearly normal images of sd 1, with the set's correlations. */
function normalImages(set, n, rng) {
  return list(n, () =>
    scaled(set, 12, rng, true)
      .reduce((sum, image) => add(sum, 1, image))
      .map((y) => y / Math.sqrt(12)),
  );
}

/**
 * Three visits of 60 people, who all decline alike but for `extra` in the patients. `noise(share)` is the
 * sd of a scan's own error, at a share of the way through the image. With a chance of `dropout` a visit,
 * a patient whose first scan was low leaves the study, or anyone does if it `isRandom`.
 */
export const longitudinal =
  ({ noise, dropout = 0, isRandom = false, extra = () => 0 }) =>
  (set, rng) => {
    const study = { images: [], covariates: { patient: [], time: [] }, blocks: [] };
    const errors = scaled(set, 180, rng);
    scaled(set, 60, rng).forEach((own, person) => {
      const [patient, level] = [person >= 30, rng.normal()];
      let mayLeave = isRandom;
      for (let time = 0; time < 3; time++) {
        if (time > 0 && mayLeave && rng.uniform() < dropout) break;
        const image = own.map((y, d) => {
          const trend = patient ? -2 - (0.3 + extra(d)) * time : -0.3 * time;
          const error = noise(d / own.length) * errors[3 * person + time][d];
          return 15 + 0.6 * level + 0.8 * y + trend + error;
        });
        const first = mean(Array.from(set.space.cells, (cell) => image[cell]));
        if (time === 0 && !isRandom) mayLeave = patient && first < 13;
        study.images.push(image);
        study.covariates.patient.push(patient);
        study.covariates.time.push(time);
        study.blocks.push(person);
      }
    });
    return { ...study, interactions: [["patient", "time"]], tested: "patient:time" };
  };

/** 30 patients of 70 to 80, and 90 controls of 20 to 80. The errors are log-normal. */
const olderPatients = (spread) => (set, rng) => {
  const x = list(120, (i) => i < 30);
  const age = x.map((is) => (is ? 70 + 10 * rng.uniform() : 20 + 60 * rng.uniform()));
  const images = normalImages(set, 120, rng).map((image, i) => {
    const level = 1 + 0.03 * age[i];
    return image.map((z) => level + 0.4 * spread(level) * Math.exp(0.6 * z));
  });
  return { images, covariates: { x, age } };
};

/** Middle-aged patients, and controls of all ages. The first `share` of the image peaks at 45. */
const curved = (share, bend) => (set, rng) => {
  const x = list(80, (i) => i < 40);
  const age = x.map((is) => (is ? 50 + 8 * rng.normal() : 20 + 60 * rng.uniform()));
  const images = scaled(set, 80, rng).map((image, i) =>
    image.map((y, d) => 10 + y - (d < share * image.length ? bend * (age[i] - 45) ** 2 : 0)),
  );
  return { images, covariates: { x, age } };
};

/** The groups' lines in age cross at the mean age. */
function crossing(set, rng) {
  const [x, age] = [list(60, (i) => i < 30), list(60, () => 60 + 20 * rng.uniform())];
  const middle = mean(age);
  const images = scaled(set, 60, rng).map((image, i) =>
    image.map((y) => 10 + y + (x[i] ? 0.05 * (age[i] - middle) : 0)),
  );
  return { images, covariates: { x, age }, interactions: [["x", "age"]] };
}

/** Controls have three scans and patients one. */
function fewerScans(set, rng) {
  const blocks = list(60, (person) => list(person < 30 ? 1 : 3, () => person)).flat();
  const own = normalImages(set, 60, rng);
  const images = scaled(set, blocks.length, rng).map((error, i) =>
    error.map((y, d) => 10 + Math.exp(0.5 * own[blocks[i]][d]) + 0.3 * y),
  );
  return { images, covariates: { x: blocks.map((person) => person < 30) }, blocks };
}

/** z + a (z^2 - 1) has a mean of 0, and a skewness of 1 at a = 0.17, and of 2 at 0.39. */
const skewedSample = (n, bend) => (set, rng) => ({
  images: normalImages(set, n, rng).map((image) =>
    image.map((z, d) => z + bend(d / image.length) * (z * z - 1)),
  ),
  covariates: {},
});

const parallel = longitudinal({ noise: () => 0.2 });
const dropout = (noise) => longitudinal({ noise, dropout: 0.4 });

export const AWKWARD_DESIGNS = {
  "two groups decline in parallel": parallel,
  "older patients, skewed errors": olderPatients(() => 1),
  "the same, spread growing with the level": olderPatients((level) => level / 2.5),
  "a curve in age": curved(1, 0.002),
  "a slight curve in age": curved(1, 0.0005),
  "a curve in age in a quarter": curved(0.25, 0.002),
  "lines that cross at the mean age": crossing,
  "low patients drop out, reliability 0.9": dropout(() => 0.3),
  "low patients drop out, reliability 0.5": dropout(() => 1),
  "low patients drop out, reliability 0.3 to 0.96": dropout((share) => 0.2 + 1.3 * share),
  "patients have fewer scans, skewed people": fewerScans,
  "8 people as a factor, 16 scans, slopes vary": matched(8, 16, Number, 0.1),
  "one sample of 12, skewness 1": skewedSample(12, () => 0.17),
  "one sample of 12, skewness 2": skewedSample(12, () => 0.39),
  "one sample of 30, skewness 1": skewedSample(30, () => 0.17),
  "one sample of 80, skewness 2": skewedSample(80, () => 0.39),
  "one sample of 30, skewness 2 and -2": skewedSample(30, (share) => (share < 0.5 ? 0.39 : -0.39)),
  "missing: two groups decline in parallel": missing(parallel),
  "missing: older patients, skewed errors": missing(olderPatients(() => 1)),
  "missing: a curve in age": missing(curved(1, 0.002)),
  "missing: low patients drop out, reliability 0.5": missing(dropout(() => 1)),
  "missing: one sample of 30, skewness 2": missing(skewedSample(30, () => 0.39)),
};
