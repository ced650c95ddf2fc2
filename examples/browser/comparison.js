// The comparison of two methods: from a table and the user's choices to a result.
import { agreement, biasAt, fitEiv, quantiles } from "ergodic";
import { plotBias, plotBlandAltman, plotPairs } from "ergodic/plot";
import { checkMeasurements, shortNames } from "./columns.js";
import { pause } from "./dom.js";
import { Problem } from "./problems.js";
import { nameRows } from "./rows.js";
import { describeWarnings } from "./warnings.js";

/** What every interval and band holds. */
const probability = 0.95;
const PERCENT = `${100 * probability}%`;
const reference = "x";
/** More groups than this share one panel, and fewer pairs than the next have no limits by level. */
const MAX_PANELS = 48;
const MIN_PAIRS_BY_LEVEL = 6;

export async function compare(source, { columns, levels, scale }, options) {
  const { file, table, answers } = source;
  const rowNumbers = Array.from(table.lines, (line) => source.rowOf(line));
  const data = readData(table, columns, scale, rowNumbers);
  await pause(options.signal);
  const fit = await fitEiv(data, options);
  const fitted = inFittedGroups(data, fit);
  const complete = fitted.x.filter((x, row) => !Number.isNaN(x + fitted.y[row])).length;
  const usable = levels.filter(
    (level) => complete >= MIN_PAIRS_BY_LEVEL && (scale !== "percent" || level > 0),
  );
  const byLevel = { reference, scale, ...(usable.length > 0 && { levels: usable }) };
  await pause(options.signal);
  const limits = agreement(fitted, { ...byLevel, probability, onWarning() {} });
  const [x, y] = shortNames(columns.x, columns.y);
  const shared = { names: { x, y }, probability };
  const panels =
    data.item || fit.groups.length > MAX_PANELS ? { panels: false } : { groups: fit.groups };
  const biases = levels.length > 0 ? biasAt(fit, { reference, levels, probability }) : [];
  const used = fit.groupSummaries.reduce((sum, { pairs, rows = pairs }) => sum + rows, 0);
  return {
    title: `${columns.y} against ${columns.x}`,
    name: file.name.replace(/\.[^.]*$/, ""),
    text:
      `Bias and differences are ${columns.y} minus ${columns.x}. The line allows for error in both ` +
      `methods, and has Bayesian credible intervals. The mean difference and the limits of ` +
      `agreement are Bland and Altman's, with confidence intervals.`,
    rows: [
      ...lineRows(fit),
      ...biases.flatMap(biasRows),
      ...agreementRows(limits, scale),
      ...limits.atLevels.flatMap((own) => limitRows(own, scale)),
    ],
    warnings: [
      ...describeWarnings([...fit.warnings, ...limits.warnings.filter(({ rows }) => !rows)], {
        rowNumbers,
        isGrouped: !!columns.group,
      }),
      ...biases
        .filter(({ outside }) => outside)
        .map(({ level }) => `The level ${level} is beyond the data, so its bias is extrapolated.`),
      ...describeUnpaired(fit, data, limits, rowNumbers),
    ],
    record: [
      ["File", file.name],
      ["File last changed", new Date(file.lastModified).toLocaleString("sv")],
      ...answers.map((answer) => ["Answer about the file", answer]),
      ["Reference method (x)", columns.x],
      ["New method (y)", columns.y],
      ["Item", columns.item || "none"],
      ...(columns.item
        ? [["Items", fit.groupSummaries.reduce((sum, { pairs }) => sum + pairs, 0)]]
        : []),
      ["Group", columns.group || "none"],
      [
        "Rows used",
        `${used} of ${table.rowCount} for the line, and ${limits.pairs} for the limits`,
      ],
      ["Seed", options.seed],
    ],
    figures: [
      {
        name: "line",
        text: "The pairs and the fitted line. Methods that agree lie along the line of identity.",
        draw: (size) => plotPairs(fit, data, { ...shared, ...panels, rowNumbers, ...size }),
      },
      {
        name: "bias",
        text: "The bias that the line gives at each level. Where its band takes in 0, there may be none.",
        draw: (size) => plotBias(fit, { ...shared, reference, levels, ...size }),
      },
      {
        name: "agreement",
        text: "The difference within each pair, their mean (marked as the bias), and the limits of agreement.",
        draw: (size) => plotBlandAltman(fitted, { ...shared, ...byLevel, ...size }),
      },
    ],
  };
}

/** The chosen columns. What the library would refuse by an index is refused here by its row. */
function readData(table, columns, scale, rowNumbers) {
  checkMeasurements(table, [columns.x, columns.y]);
  const [x, y] = [columns.x, columns.y].map((name) => {
    const values = table.numbers(name);
    const row = values.findIndex((value) => Math.abs(value) === Infinity);
    if (row < 0) return values;
    throw new Problem(`Row ${rowNumbers[row]} has an infinite value in column "${name}".`);
  });
  if (x.filter((value, row) => !Number.isNaN(value + y[row])).length < 3) {
    throw new Problem(`Fewer than three rows have both "${columns.x}" and "${columns.y}".`);
  }
  const low = rowNumbers.filter((_, row) => x[row] + y[row] <= 0);
  if (scale === "percent" && low.length > 0) {
    throw new Problem(
      `Per cents need readings whose mean is above 0, unlike those in ${nameRows(low)}. ` +
        "Under Limits of agreement, choose the units of the data.",
    );
  }
  const [item, group] = [columns.item, columns.group].map((name) =>
    name ? table.text(name) : undefined,
  );
  return { x, y, item, group };
}

/** The data, but that the rows of groups which the fit left out are missing. */
function inFittedGroups(data, { groups }) {
  if (!data.group) return data;
  const fitted = new Set(groups);
  return { ...data, x: data.x.map((x, row) => (fitted.has(data.group[row]) ? x : NaN)) };
}

/** A row of the table, rounded to the second digit of half its interval. */
function row(Quantity, note, { estimate, lower, upper }) {
  const step = Math.floor(Math.log10((upper - lower) / 2 || Math.abs(estimate) || 1)) - 1;
  const decimals = Math.min(20, Math.max(0, -step));
  const ends = { [`${PERCENT} from`]: lower, [`${PERCENT} to`]: upper };
  return { cells: { Quantity, Estimate: estimate, ...ends }, note, decimals };
}

function lineRows(fit) {
  const ofDraws = (draws) => {
    const tail = (1 - probability) / 2;
    const [estimate, lower, upper] = quantiles(draws, [0.5, tail, 1 - tail]);
    return { estimate, lower, upper };
  };
  // The bias at 0 is the intercept, and with groups that of their mean line.
  const [atZero] = biasAt(fit, { reference, levels: [0], probability });
  const rows = [
    row("Slope", "1 if there is no proportional bias", ofDraws(fit.draws.slope)),
    row("Intercept", "0 if there is no constant bias", { ...atZero, estimate: atZero.bias }),
  ];
  if (fit.groups.length === 1) return rows;
  const note = `the standard deviation of the slopes of ${fit.groups.length} groups`;
  return [...rows, row("Spread of slopes", note, ofDraws(fit.draws.slopeSd))];
}

function biasRows({ level, bias, lower, upper, percent, percentLower, percentUpper }) {
  const inUnits = row(`Bias at ${level}`, "", { estimate: bias, lower, upper });
  const share = { estimate: percent, lower: percentLower, upper: percentUpper };
  return level === 0 ? inUnits : [inUnits, row(`Bias at ${level} (%)`, "", share)];
}

function agreementRows({ bias, lowerLimit, upperLimit }, scale) {
  const [unit, of] = scale === "percent" ? [" (%)", "in per cent of each pair's mean"] : ["", ""];
  return [
    row(`Mean difference${unit}`, of, bias),
    row(`Lower limit of agreement${unit}`, "", lowerLimit),
    row(
      `Upper limit of agreement${unit}`,
      "95% of new differences fall between the limits",
      upperLimit,
    ),
  ];
}

function limitRows({ level, lowerLimit, upperLimit }, scale) {
  const at = `at ${level}${scale === "percent" ? " (%)" : ""}`;
  return [
    row(`Lower limit ${at}`, "", lowerLimit),
    row(`Upper limit ${at}`, "the limits of agreement for samples at this level", upperLimit),
  ];
}

/** With an Item, the line can use a row that has only one reading. A difference needs both. */
function describeUnpaired(fit, { x, y }, limits, rowNumbers) {
  const leftOut = ({ warnings }) => warnings.find(({ code }) => code === "rows-left-out")?.rows;
  const ofLine = new Set(leftOut(fit));
  const rows =
    leftOut(limits)?.filter((row) => !ofLine.has(row) && Number.isNaN(x[row] + y[row])) ?? [];
  if (rows.length === 0) return [];
  const named = nameRows(rows.map((row) => rowNumbers[row]));
  return [`Left out of the limits of agreement for having only one reading: ${named}.`];
}
