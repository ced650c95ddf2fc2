// How often the default's 95% intervals hold the slope, and the line at a low and a high level.
// `npm run study -- eiv-coverage [PATTERN [STUDIES]]` runs the designs whose names match.
import { createRng, fitEiv, quantiles, studentT } from "ergodic";
import { KNOWN_ERRORS, PAIRS, SLOPE } from "./support/eiv-designs.mjs";
import { cpuTime, median, round, verdict } from "./support/measure.mjs";

const [pattern = "", STUDIES = 400] = process.argv.slice(2);
const [INTERCEPT, SLOPE_SD] = [0.5, 0.05];
const TARGETS = { least: 0.85, mean: 0.93, width: 1.25 };
const RUN = { chains: 1, warmup: 96, draws: 240, workers: 0, onWarning() {} };

const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;
const reach = (df, se) => 2 * studentT({ df }).quantile(0.975) * se;

/** Weighted Deming regression's slope, and the width of its jackknife interval. */
function jackknife(rows, ratio) {
  const terms = rows.map(({ x, y, weight }) =>
    [1, x, y, x * x, x * y, y * y].map((v) => weight * v),
  );
  const all = terms.reduce((sums, term) => sums.map((sum, k) => sum + term[k]));
  const slopeOf = ([w, x, y, xx, xy, yy]) => {
    const sxy = xy - (x * y) / w;
    const gap = yy - (y * y) / w - ratio ** 2 * (xx - (x * x) / w);
    const root = Math.hypot(gap, 2 * ratio * sxy);
    return gap > 0 ? (gap + root) / (2 * sxy) : (2 * ratio ** 2 * sxy) / (root - gap);
  };
  const others = terms.map((term) => slopeOf(all.map((sum, k) => sum - term[k])));
  const centre = mean(others);
  const se = Math.sqrt((rows.length - 1) * mean(others.map((slope) => (slope - centre) ** 2)));
  return { slope: slopeOf(all), width: reach(rows.length - 2, se) };
}

/** The peer is given the true weights and the clean data. For many groups it leaves one out at a time. */
function peerWidth(groups, ratio) {
  const fits = groups.map(({ clean }) => jackknife(clean, ratio));
  if (fits.length === 1) return fits[0].width;
  const centre = mean(fits.map(({ slope }) => slope));
  const squares = mean(fits.map(({ slope }) => (slope - centre) ** 2));
  return reach(fits.length - 1, Math.sqrt(squares / (fits.length - 1)));
}

async function cover(name, design, count, ratio) {
  const [held, widths] = [[[], [], []], []];
  let [lost, doubted] = [0, 0];
  for (let seed = 1; seed <= STUDIES; seed++) {
    const rng = createRng(seed, name);
    const slopes = Array.from(
      { length: count },
      () => SLOPE + (count > 1 ? SLOPE_SD * rng.normal() : 0),
    );
    const groups = slopes.map((slope, g) => design.make(rng, slope, INTERCEPT, g));
    const rows = groups.flatMap(({ rows }) => rows);
    const data = {
      x: rows.map(({ x }) => x),
      y: rows.map(({ y }) => y),
      group: groups.flatMap(({ rows }, g) => rows.map(() => g)),
      item: "item" in rows[0] ? rows.map(({ item }) => item) : undefined,
    };
    const options = ratio ? { errors: { ratio } } : design.options?.(rows);
    const { draws, outliers, warnings } = await fitEiv(data, { ...options, ...RUN, seed });
    // The line is that of the first group, which has any slip.
    const [[gains], [intercepts]] = [draws.groupSlope[0], draws.groupIntercept[0]];
    const checks = [
      [draws.slope, SLOPE],
      ...design.at.map((x) => [
        [gains.map((gain, i) => intercepts[i] + gain * x)],
        INTERCEPT + slopes[0] * x,
      ]),
    ];
    checks.forEach(([chains, truth], k) => {
      const [lower, upper] = quantiles(chains, [0.025, 0.975]);
      held[k].push(Number(lower <= truth && truth <= upper));
      if (k === 0 && ratio && design.hasWidth)
        widths.push((upper - lower) / peerWidth(groups, ratio));
    });
    lost += outliers.length > 0;
    doubted += warnings.some(({ code }) => /linear|misfit|group|errors/.test(code));
  }
  return {
    shares: held.map(mean),
    width: median(widths),
    lost: lost / STUDIES,
    doubted: doubted / STUDIES,
  };
}

const percent = (share) => Math.round(100 * share);
const [shares, widths] = [[], []];
for (const count of [1, 14]) {
  const table = {};
  for (const [name, design] of Object.entries({ ...PAIRS, ...KNOWN_ERRORS })) {
    if (design.groups?.includes(count) === false) continue;
    if (!new RegExp(pattern).test(`${count} x ${name}`)) continue;
    const { result, seconds } = await cpuTime(async () => [
      await cover(name, design, count),
      design.ratio && (await cover(name, design, count, design.ratio)),
    ]);
    const [usual, known] = result;
    shares.push(...usual.shares, ...(known?.shares ?? []));
    if (design.hasWidth) widths.push(known.width);
    table[name] = {
      default: usual.shares.map(percent).join(" "),
      "known ratio": known?.shares.map(percent).join(" ") ?? "",
      width: design.hasWidth ? round(known.width) : "",
      "lost a row": round(100 * usual.lost),
      "other warning": round(100 * usual.doubted),
      "CPU s": round(seconds),
    };
  }
  console.log(
    `${count} group(s), in per cent of ${STUDIES} studies: the slope, the line low, the line high`,
  );
  console.table(table);
}
const [least, widest] = [Math.min(...shares), Math.max(...widths)];
console.log(`Least coverage ${round(100 * least)}% (85%: ${verdict(least >= TARGETS.least)})`);
console.log(
  `Mean coverage ${round(100 * mean(shares))}% (93%: ${verdict(mean(shares) >= TARGETS.mean)})`,
);
if (widths.length > 0) {
  console.log(
    `Greatest width over the jackknife's ${round(widest)} (1.25: ${verdict(widest <= TARGETS.width)})`,
  );
}
