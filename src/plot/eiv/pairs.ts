import { pool } from "../../diagnostics/chains";
import { quantileOfSorted } from "../../diagnostics/quantiles";
import { checkKeys } from "../../input/check";
import { InputError, show } from "../../input/errors";
import { readOptions } from "../../input/options";
import { readPairs } from "../../models/eiv/data/pairs";
import { checkEivFit } from "../../models/eiv/predict/group-draws";
import type { EivData, EivFit } from "../../models/eiv/types";
import { type Extent, extentOf, formatPercent } from "../axis";
import { BLUE, GREY, VERMILION } from "../colors";
import { type Chart, startFigure } from "../figure";
import { GROUP_OPTIONS, type GroupOptions } from "../options";
import { PANELS, select } from "../select";
import { addThinningNote, scatter } from "./scatter";

const BAND = "#b3d5e8";
const BAND_POINTS = 21;

/**
 * Each group's pairs, with the fitted line of the true values, its credible band, and the
 * least-squares line, which noise in x flattens.
 *
 * @param data What was given to `fitEiv`: a fit does not hold the pairs.
 * @example
 * const svg = await plotPairs(await fitEiv(data), data);
 */
export async function plotPairs(
  fit: EivFit,
  data: EivData,
  options: GroupOptions = {},
): Promise<string> {
  const settings = readOptions("options", options, GROUP_OPTIONS);
  const figure = await startFigure(settings);
  checkEivFit(fit);
  checkKeys("data", data, ["x", "y", "group"]);
  const { probability } = settings;
  const { chosen, remark } = select("groups", settings.groups, fit.groups, PANELS, Object.is);
  const pairs = readPairs(data, fit.transform, () => {});
  const rows = new Map(chosen.map((label) => [pairs.labels.indexOf(label), [] as number[]]));
  pairs.group.forEach((g, row) => g >= 0 && rows.get(g)?.push(row));

  const { Plot } = figure;
  const prefix = fit.transform === "log" ? "log " : "";
  const charts = chosen.map((label): Chart => {
    const g = fit.groups.indexOf(label);
    const own = rows.get(pairs.labels.indexOf(label))!;
    const { leastSquares, pairs: count } = fit.groupSummaries[g];
    if (own.length !== count) {
      throw new InputError(
        `data has ${own.length} pairs in group ${show(label)}, but the fit was made from ${count}`,
      );
    }
    const [x, y] = [pairs.x, pairs.y].map((all) =>
      new Float64Array(count).map((_, i) => all[own[i]]),
    );
    const across = extentOf([x], 0.04);
    const band = fittedBand(fit, g, across, probability);
    const straight = across.map((at) => [at, leastSquares.intercept + leastSquares.slope * at]);
    const heights = [y, band.flatMap((b) => [b.low, b.high]), straight.map(([, height]) => height)];
    const up = extentOf(heights, 0.03);
    return {
      title: fit.groups.length > 1 ? `group ${label}` : undefined,
      x: { domain: across, label: `${prefix}x` },
      y: { domain: up, label: `${prefix}y` },
      marks: [
        Plot.areaY(band, { x: "x", y1: "low", y2: "high", fill: BAND }),
        scatter(figure, x, y, [across, up], chosen.length),
        Plot.line(band, { x: "x", y: "median", stroke: BLUE }),
        Plot.line(straight, { stroke: VERMILION, strokeDasharray: "4 3" }),
      ],
    };
  });
  figure.legend([
    { label: "pairs", color: GREY, shape: "dot" },
    { label: "fitted line", color: BLUE },
    { label: `${formatPercent(probability)} band`, color: BAND, shape: "area" },
    { label: "least squares", color: VERMILION, shape: "dashes" },
  ]);
  figure.charts(charts, 230, charts.length > 4 ? 205 : charts.length > 1 ? 260 : 440);
  addThinningNote(
    figure,
    [...rows.values()].map((own) => own.length),
  );
  figure.note(remark);
  return figure.finish("Pairs with the fitted line");
}

/** The median and the central interval of one group's line, at points across an extent. */
export function fittedBand(
  { draws }: EivFit,
  g: number,
  [left, right]: Extent,
  probability: number,
): { x: number; low: number; median: number; high: number }[] {
  const [slopes, intercepts] = [pool(draws.groupSlope[g]), pool(draws.groupIntercept[g])];
  const tail = (1 - probability) / 2;
  return Array.from({ length: BAND_POINTS }, (_, i) => {
    const x = left + ((right - left) * i) / (BAND_POINTS - 1);
    const sorted = slopes.map((slope, draw) => intercepts[draw] + slope * x).sort();
    const [low, median, high] = [tail, 0.5, 1 - tail].map((p) => quantileOfSorted(sorted, p));
    return { x, low, median, high };
  });
}
