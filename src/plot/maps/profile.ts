import { InputError } from "../../input/errors";
import { readOptions } from "../../input/options";
import type { PosteriorMaps } from "../../models/stm/types";
import { type Space, toGrid } from "../../spatial/space";
import { extentOf } from "../axis";
import { BLUE, GREY, VERMILION } from "../colors";
import { type Key, startFigure } from "../figure";
import { THRESHOLD_OPTIONS, type ThresholdOptions } from "../options";
import { thinLine } from "../thin";
import { checkMaps, isTested, readLattice, readMap, readThreshold } from "./read-map";

const BAND = "#dddddd";
/** The most runs of positions that are drawn. */
const BUCKETS = 1000;

/**
 * A parameter along a one-dimensional lattice, such as a tract. A coefficient's smoothed posterior
 * mean lies over the unsmoothed estimate and its 95% band, with a bar under the positions where
 * `pFwe` passes the threshold. For `lambda` and `tau` the band is the posterior mean ± 1.96 sd.
 *
 * @example
 * const svg = await plotProfile(fit.space, fit.maps.beta.age);
 */
export async function plotProfile(
  space: Space,
  maps: PosteriorMaps,
  options: ThresholdOptions = {},
): Promise<string> {
  const settings = readOptions("options", options, THRESHOLD_OPTIONS);
  const figure = await startFigure(settings);
  const lattice = readLattice(space);
  if (lattice.shape.filter((extent) => extent > 1).length > 1) {
    throw new InputError(
      `space must have one dimension, but has shape ${lattice.shape.join(" x ")}`,
    );
  }
  const { unsmoothed, pFwe } = checkMaps(maps);
  const read = (key: string, map: Float64Array): Float64Array =>
    toGrid(lattice, readMap(`maps.${key}`, map, lattice));
  const mean = read("mean", maps.mean);
  const [centre, spread] = unsmoothed
    ? [read("unsmoothed.estimate", unsmoothed.estimate), read("unsmoothed.se", unsmoothed.se)]
    : [mean, read("sd", maps.sd)];
  const [lower, upper] = [-1.96, 1.96].map((z) => centre.map((value, i) => value + z * spread[i]));
  const threshold = readThreshold(pFwe, settings, lattice);
  const levels = threshold && toGrid(lattice, threshold.pFwe);

  const step = Math.ceil(mean.length / BUCKETS);
  const runs = Array.from({ length: Math.ceil(mean.length / step) }, (_, run) => {
    const part = (values: Float64Array): Float64Array =>
      values
        .subarray(run * step, (run + 1) * step)
        .filter(Number.isFinite)
        .sort();
    return {
      x: run * step + (step - 1) / 2,
      low: part(lower)[0],
      high: part(upper).at(-1),
      passes: levels !== undefined && part(levels)[0] <= threshold!.level,
    };
  });
  // An effect is judged against 0; a level far from 0 would be flattened by it.
  const zero = isTested(maps) ? [0] : [];
  const domain = extentOf([lower, upper, mean, zero], 0.08);
  const { Plot } = figure;
  const marks = [
    Plot.areaY(runs, { x: "x", y1: "low", y2: "high", fill: BAND, stroke: BAND }),
    Plot.ruleY(zero, { stroke: GREY, strokeDasharray: "4 3" }),
    Plot.line(unsmoothed ? thinLine(centre, BUCKETS) : [], { stroke: GREY, strokeWidth: 0.8 }),
    Plot.line(thinLine(mean, BUCKETS), { stroke: BLUE, strokeWidth: 2 }),
    Plot.rect(
      runs.filter((run) => run.passes),
      {
        x1: (run) => run.x - step / 2,
        x2: (run) => run.x + step / 2,
        y1: domain[0],
        y2: domain[0] + (domain[1] - domain[0]) / 50,
        fill: VERMILION,
        shapeRendering: "crispEdges",
      },
    ),
  ];
  const keys: Key[] = [{ label: "posterior mean", color: BLUE }];
  if (unsmoothed) keys.push({ label: "unsmoothed", color: GREY });
  keys.push({ label: unsmoothed ? "its 95% band" : "± 1.96 sd", color: BAND, shape: "area" });
  if (threshold) keys.push({ label: `pFwe ≤ ${threshold.level}`, color: VERMILION, shape: "area" });
  figure.legend(keys);
  const x = { domain: extentOf([[-0.5, runs.length * step - 0.5]]), label: "position" };
  figure.charts([{ x, y: { domain }, marks }], figure.width, 320);
  return figure.finish("Profile of a map");
}
