// How often the default's 95% intervals hold the slope, and the bias at a low, a middle and a high level.
// `npm run study -- eiv-coverage [PATTERN [STUDIES [COMMIT]]]` runs the designs whose names match. With
// a commit, it also compares the intervals' widths with that commit's, on clean data and with slips.
import * as ergodic from "ergodic";
import { AWKWARD, KNOWN_ERRORS, PAIRS, SLOPE } from "./support/eiv-designs.mjs";
import { cpuTime, median, round, verdict } from "./support/measure.mjs";
import { loadRelease } from "./support/release.mjs";

const { createRng, studentT } = ergodic;
const [pattern = "", STUDIES = 400, commit] = process.argv.slice(2);
const earlier = commit && (await loadRelease(commit)).module;
const [INTERCEPT, SLOPE_SD] = [0.5, 0.05];
const TARGETS = { least: 0.87, mean: 0.93, width: 1.25, overEarlier: 1.1 };
const COMPARED = /clean|levels|^5% errors|slip|times ten|same among 5% errors, 100/;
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

/** The intervals of the slope, of the bias at each level, and with groups of the first one's bias. */
async function intervalsOf({ biasAt, fitEiv, quantiles }, data, options, levels) {
  const fit = await fitEiv(data, options);
  const [lower, upper] = quantiles(fit.draws.slope, [0.025, 0.975]);
  const biases = (more) => biasAt(fit, { reference: "x", levels, ...more });
  return [{ lower, upper }, ...biases(), ...(fit.groups.length > 1 ? biases({ group: 0 }) : [])];
}

async function cover(name, design, count, ratio) {
  const [held, widths, ours, theirs] = [[], [], [], []];
  const width = ({ lower, upper }) => upper - lower;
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
    const options = { ...(ratio ? { errors: { ratio } } : design.options?.(rows)), ...RUN, seed };
    const found = await intervalsOf(ergodic, data, options, design.at);
    const biases = (slope) =>
      design.at.map((x, _, __, y = INTERCEPT + slope * x) => y + (design.shift?.(x, y) ?? 0) - x);
    const truths = [SLOPE, ...biases(SLOPE), ...biases(slopes[0])];
    held.push(found.map(({ lower, upper }, k) => Number(lower <= truths[k] && truths[k] <= upper)));
    if (ratio && design.hasWidth) widths.push(width(found[0]) / peerWidth(groups, ratio));
    if (earlier && !ratio && COMPARED.test(name)) {
      ours.push(found.map(width));
      theirs.push((await intervalsOf(earlier, data, options, design.at)).map(width));
    }
  }
  const column = (rows, k) => rows.map((row) => row[k]);
  const ratios = ours[0]?.map((_, k) => median(column(ours, k)) / median(column(theirs, k)));
  return {
    shares: held[0].map((_, k) => mean(column(held, k))),
    width: median(widths),
    overEarlier: ratios && Math.max(...ratios),
  };
}

const percent = (share) => Math.round(100 * share);
const [shares, widths, overEarlier] = [[], [], []];
for (const count of [1, 14]) {
  const table = {};
  for (const [name, design] of Object.entries({ ...PAIRS, ...KNOWN_ERRORS, ...AWKWARD })) {
    if (design.groups?.includes(count) === false) continue;
    if (!new RegExp(pattern).test(`${count} x ${name}`)) continue;
    const { result, seconds } = await cpuTime(async () => [
      await cover(name, design, count),
      design.ratio && (await cover(name, design, count, design.ratio)),
    ]);
    const [usual, known] = result;
    shares.push(...usual.shares, ...(known?.shares ?? []));
    if (design.hasWidth) widths.push(known.width);
    if (usual.overEarlier) overEarlier.push(usual.overEarlier);
    table[name] = {
      default: usual.shares.map(percent).join(" "),
      "known ratio": known?.shares.map(percent).join(" ") ?? "",
      width: design.hasWidth ? round(known.width) : "",
      ...(earlier && { [`over ${commit}`]: usual.overEarlier ? round(usual.overEarlier) : "" }),
      "CPU s": round(seconds),
    };
  }
  console.log(
    `${count} group(s), in per cent of ${STUDIES} studies: the slope, the bias at three levels` +
      (count > 1 ? ", and the first group's bias at those" : ""),
  );
  console.table(table);
}
const [least, widest] = [Math.min(...shares), Math.max(...widths)];
console.log(`Least coverage ${round(100 * least)}% (87%: ${verdict(least >= TARGETS.least)})`);
console.log(
  `Mean coverage ${round(100 * mean(shares))}% (93%: ${verdict(mean(shares) >= TARGETS.mean)})`,
);
if (widths.length > 0) {
  console.log(
    `Greatest width over the jackknife's ${round(widest)} (1.25: ${verdict(widest <= TARGETS.width)})`,
  );
}
if (overEarlier.length > 0) {
  const most = Math.max(...overEarlier);
  console.log(
    `Greatest median width over ${commit}'s ${round(most)} (1.1: ${verdict(most <= TARGETS.overEarlier)})`,
  );
}
