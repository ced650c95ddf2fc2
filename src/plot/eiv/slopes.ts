import { readOptions } from "../../input/options";
import { checkEivFit } from "../../models/eiv/predict/group-draws";
import type { EivFit } from "../../models/eiv/types";
import { startFigure } from "../figure";
import { addForest, type Forest, readSeries } from "../intervals";
import { GROUP_OPTIONS, type GroupOptions } from "../options";
import { ROWS, select } from "../select";

/**
 * The slope of each group and of all together, against a dashed line at 1. Given several fits by
 * name, it shows the methods side by side.
 *
 * @example
 * await plotSlopes(fit);
 * await plotSlopes((await compareMethods({ reference, methods, group })).fits);
 */
export async function plotSlopes(
  fits: EivFit | Readonly<Record<string, EivFit>>,
  options: GroupOptions = {},
): Promise<string> {
  const settings = readOptions("options", options, GROUP_OPTIONS);
  const figure = await startFigure(settings);
  const named = Array.isArray(fits?.groups) ? [] : readSeries<EivFit>("fits", fits);
  const each = named.length > 0 ? named.map(([, fit]) => fit) : [fits as EivFit];
  each.forEach((fit) => checkEivFit(fit));
  const labels = [...new Set(each.flatMap((fit) => fit.groups))];
  const { chosen, remark } = select("groups", settings.groups, labels, ROWS, Object.is);
  const rows: Forest["rows"] = chosen.map((label) => ({
    name: String(label),
    draws: each.map(({ draws, groups }) => draws.groupSlope[groups.indexOf(label)]),
  }));
  if (labels.length > 1)
    rows.unshift({ name: "all groups", draws: each.map((f) => f.draws.slope) });
  addForest(figure, {
    series: named.map(([name]) => name),
    rows,
    probability: settings.probability,
    reference: 1,
    label: "slope",
  });
  figure.note(remark);
  return figure.finish("Slopes by group");
}
