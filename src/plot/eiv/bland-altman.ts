import { checkKeys } from "../../input/check";
import { InputError } from "../../input/errors";
import { readOptions } from "../../input/options";
import { type Agreement, agreementColumns } from "../../models/eiv/compare/agreement";
import type { ComparisonData } from "../../models/eiv/compare/types";
import { checkSameLength, readGrouping, readMeasurements } from "../../models/eiv/data/pairs";
import type { EivData } from "../../models/eiv/types";
import { extentOf, formatNumbers } from "../axis";
import { BLUE, PALE, VERMILION } from "../colors";
import { type Chart, startFigure } from "../figure";
import { readSeries } from "../intervals";
import { FIGURE_OPTIONS, type FigureOptions } from "../options";
import { addThinningNote, scatter } from "./scatter";

/** One method against the reference, on the rows that have both. */
interface Differences extends Agreement {
  name: string;
  means: Float64Array;
  differences: Float64Array;
}

/**
 * The difference of each pair against its mean, with the bias and the 95% limits of agreement.
 * With groups, the limits allow for repeated measures, as those of `compareMethods` do.
 *
 * @param data That of `fitEiv`, for x - y; or that of `compareMethods`, for a panel of each method
 *   less the reference, on shared axes.
 * @example
 * const svg = await plotBlandAltman({ reference, methods: { a, b }, group });
 */
export async function plotBlandAltman(
  data: EivData | ComparisonData,
  options: FigureOptions = {},
): Promise<string> {
  const figure = await startFigure(readOptions("options", options, FIGURE_OPTIONS));
  const isComparison = (data as ComparisonData)?.methods !== undefined;
  const methods = readDifferences(data, isComparison);
  const across = extentOf(
    methods.map(({ means }) => means),
    0.04,
  );
  const up = extentOf(
    methods.flatMap((m) => [m.differences, [0, m.lowerLimit, m.upperLimit]]),
    0.08,
  );
  const { Plot } = figure;
  const charts = methods.map(
    ({ name, means, differences, bias, lowerLimit, upperLimit }): Chart => {
      const [middle, low, high] = [bias, lowerLimit, upperLimit].flatMap((x) =>
        formatNumbers([x], 3),
      );
      return {
        title: `${isComparison ? `${name}: ` : ""}bias ${middle}, limits ${low} to ${high}`,
        x: { domain: across, label: "mean of the pair" },
        y: { domain: up, label: isComparison ? "method − reference" : "x − y" },
        marks: [
          Plot.ruleY([0], { stroke: PALE }),
          scatter(figure, means, differences, [across, up], methods.length),
          Plot.ruleY([bias], { stroke: BLUE, strokeWidth: 1.5 }),
          Plot.ruleY([lowerLimit, upperLimit], {
            stroke: VERMILION,
            strokeWidth: 1.5,
            strokeDasharray: "4 3",
          }),
        ],
      };
    },
  );
  figure.legend([
    { label: "bias", color: BLUE },
    { label: "95% limits of agreement", color: VERMILION, shape: "dashes" },
  ]);
  // Long names need the whole width, or they would crowd out the figures beside them.
  const narrowest = 90 + 7.2 * Math.max(...charts.map(({ title }) => title!.length));
  figure.charts(charts, Math.max(330, narrowest), methods.length > 1 ? 260 : 400);
  addThinningNote(
    figure,
    methods.map(({ means }) => means.length),
  );
  return figure.finish("Bland-Altman plot");
}

function readDifferences(data: EivData | ComparisonData, isComparison: boolean): Differences[] {
  checkKeys("data", data, isComparison ? ["reference", "methods", "group"] : ["x", "y", "group"]);
  const { x, y, reference = y, methods } = data as EivData & ComparisonData;
  const referenceName = isComparison ? "reference" : "y";
  const base = readMeasurements(referenceName, reference, "none");
  const { group } = readGrouping(data.group, referenceName, base.length);
  const named = isComparison ? readSeries<EivData["x"]>("methods", methods) : [["x", x] as const];
  return named.map(([name, given]) => {
    const argument = isComparison ? `methods.${name}` : name;
    const values = readMeasurements(argument, given, "none");
    checkSameLength(argument, values.length, referenceName, base.length);
    const [means, differences] = [0, 1].map(() => new Float64Array(base.length));
    let count = 0;
    for (let i = 0; i < base.length; i++) {
      if (group[i] < 0 || Number.isNaN(values[i] - base[i])) continue;
      means[count] = values[i] / 2 + base[i] / 2;
      differences[count++] = values[i] - base[i];
    }
    if (count < 2) {
      throw new InputError(
        `${argument} and ${referenceName} need 2 complete pairs, but have ${count}`,
      );
    }
    const kept = { means: means.subarray(0, count), differences: differences.subarray(0, count) };
    return { name, ...kept, ...agreementColumns({ x: values, y: base, group, labels: [] }) };
  });
}
