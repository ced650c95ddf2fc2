import { readNumbers, type Vector } from "../../input/arrays";
import { checkInteger } from "../../input/check";
import { InputError } from "../../input/errors";
import {
  anInteger,
  oneOf,
  type OptionTable,
  readOptions,
  type Settings,
} from "../../input/options";
import type { PosteriorMaps } from "../../models/stm/types";
import type { Space } from "../../spatial/space";
import { PALE } from "../colors";
import { type Figure, LINE, panelTitle, startFigure } from "../figure";
import { FIGURE_OPTIONS, type FigureOptions, MAP_OPTIONS, type MapOptions } from "../options";
import { place } from "../svg";
import {
  countOf,
  cutSlice,
  defaultAxis,
  describeVolume,
  indicesOf,
  type Slice,
  type Volume,
} from "./geometry";
import { BAR_HEIGHT, type Coloring, colorMap, drawColorBar } from "./layer";
import {
  checkMaps,
  isOneMap,
  isTested,
  readLattice,
  readMap,
  readThreshold,
  type Threshold,
} from "./read-map";
import { addTiles } from "./tiles";

const MAX_SLICES = 400;

/** The options of {@link plotSlices}. */
export interface SlicesOptions extends MapOptions {
  /** The grid indices of the voxel to cut through: by default, of the value furthest from 0. */
  at?: Vector;
}

const SLICES_OPTIONS = {
  ...MAP_OPTIONS,
  at: { check: (name, at: Vector) => Array.from(readNumbers(name, at)) },
} satisfies OptionTable<SlicesOptions>;

/** The options of {@link plotMontage}. */
export interface MontageOptions extends MapOptions {
  /** The grid's axis to cut across: by default the most upright. */
  axis?: 0 | 1 | 2;
  /** How many slices to spread over the mask, 24 by default, or a list of their indices. */
  slices?: number | Vector;
}

const MONTAGE_OPTIONS = {
  ...MAP_OPTIONS,
  axis: { check: oneOf(0, 1, 2) },
  slices: {
    check(name, given: number | Vector) {
      const limits = { min: 1, max: MAX_SLICES };
      if (typeof given === "number") return checkInteger(name, given, limits);
      const indices = Array.from(readNumbers(name, given));
      checkInteger(`the number of ${name}`, indices.length, limits);
      return indices;
    },
    default: 24,
  },
} satisfies OptionTable<MontageOptions>;

/** The options of {@link plotPosteriorMaps}. */
export interface PosteriorMapsOptions extends FigureOptions {
  /** The grid's axis to cut a volume across: by default the most upright. */
  axis?: 0 | 1 | 2;
  /** Its index: by default, of the value furthest from 0 in the standardised map, or else the mean. */
  slice?: number;
}

const POSTERIOR_MAPS_OPTIONS = {
  ...FIGURE_OPTIONS,
  axis: MONTAGE_OPTIONS.axis,
  slice: { check: anInteger({ min: 0 }) },
} satisfies OptionTable<PosteriorMapsOptions>;

/**
 * A flat map as one image, or a volume as three slices through one voxel. Given a coefficient's
 * maps it shows `z`, in grey where `pFwe` misses the threshold; given `lambda` or `tau`, the mean.
 *
 * @param map A value for each location inside the mask, or a fit's maps of one parameter.
 * @example
 * await plotSlices(fit.space, fit.maps.beta.age);
 * await plotSlices(fit.space, fit.maps.lambda.sd, { at: [45, 54, 45], label: "sd of lambda" });
 */
export async function plotSlices(
  space: Space,
  map: Vector | PosteriorMaps,
  options: SlicesOptions = {},
): Promise<string> {
  const settings = readOptions("options", options, SLICES_OPTIONS);
  const figure = await startFigure(settings);
  const shown = readShown(space, map, settings);
  const { volume } = shown;
  const at =
    settings.at === undefined ? findPeak(volume, shown.values) : readVoxel(volume, settings.at);
  const isFlat = volume.axes.some((axis) => countOf(axis) === 1);
  const slices = (isFlat ? [defaultAxis(volume)] : [0, 1, 2]).map((axis) =>
    cutSlice(volume, axis, at[axis] ?? 0),
  );
  await addMap(figure, shown, slices, slices.length);
  return figure.finish("Slices of a map");
}

/**
 * Parallel slices of a volume in a grid. It takes the same maps as {@link plotSlices}.
 *
 * @example
 * await plotMontage(fit.space, fit.maps.beta.age, { threshold: 0.01, slices: 12 });
 */
export async function plotMontage(
  space: Space,
  map: Vector | PosteriorMaps,
  options: MontageOptions = {},
): Promise<string> {
  const settings = readOptions("options", options, MONTAGE_OPTIONS);
  const figure = await startFigure(settings);
  const shown = readShown(space, map, settings);
  const { volume, threshold } = shown;
  const axis = settings.axis ?? defaultAxis(volume);
  const indices = readSlices(volume, axis, settings.slices);
  const slices = indices.map((index) => cutSlice(volume, axis, index));
  // Half as wide again as it is high, while each tile has room for its caption.
  const wanted = Math.sqrt((1.5 * slices.length * slices[0].height) / slices[0].width);
  const most = Math.min(slices.length, Math.ceil(wanted), Math.floor(figure.width / 80));
  await addMap(figure, shown, slices, Math.ceil(slices.length / Math.ceil(slices.length / most)));
  if (threshold) {
    const isCut = new Set(indices);
    const missed = volume.space.cells.filter(
      (cell, i) =>
        threshold.pFwe[i] <= threshold.level && !isCut.has(indicesOf(volume, cell)[axis]),
    );
    if (missed.length > 0) figure.note(`${missed.length} of those that pass lie in other slices.`);
  }
  return figure.finish("Montage of a map");
}

/**
 * The posterior mean, sd and standardised map (mean / sd) of one parameter in a row, each with its
 * colour bar. `lambda` and `tau` have no standardised map.
 *
 * @example
 * await plotPosteriorMaps(fit.space, fit.maps.beta.age);
 */
export async function plotPosteriorMaps(
  space: Space,
  maps: PosteriorMaps,
  options: PosteriorMapsOptions = {},
): Promise<string> {
  const settings = readOptions("options", options, POSTERIOR_MAPS_OPTIONS);
  const figure = await startFigure(settings);
  const volume = describeVolume(readLattice(space));
  const { standardized } = checkMaps(maps);
  const read = (key: string, map: Vector): Float64Array =>
    readMap(`maps.${key}`, map, volume.space);
  const [mean, sd] = [read("mean", maps.mean), read("sd", maps.sd)];
  const ratio = standardized && read("standardized", standardized);
  const axis = settings.axis ?? defaultAxis(volume);
  const { slice: index = findPeak(volume, ratio ?? mean)[axis] } = settings;
  const slice = cutSlice(volume, axis, checkIndex("slice", index, volume, axis));

  const layers = [colorMap(figure, volume.space, mean, {}), colorMap(figure, volume.space, sd, {})];
  if (ratio) layers.push(colorMap(figure, volume.space, ratio, { scale: "diverging" }));
  const columns = layers.length;
  const room = figure.width / columns;
  const titles = ["mean", "sd", "mean / sd"].slice(0, columns);
  figure.grid(
    titles.map((title) => panelTitle(title, 5, room)),
    columns,
    LINE + 4,
  );
  await addTiles(
    figure,
    layers.map((layer) => ({ slice, layer })),
    columns,
  );
  figure.grid(
    layers.map((layer) => drawColorBar(figure, layer, room)),
    columns,
    BAR_HEIGHT - 14,
  );
  return figure.finish("Posterior mean, sd and standardised maps");
}

/** One map, with how it is to be coloured. */
interface Shown {
  volume: Volume;
  values: Float64Array;
  threshold?: Threshold;
  coloring: Coloring;
}

function readShown(
  space: Space,
  map: Vector | PosteriorMaps,
  options: Settings<typeof MAP_OPTIONS>,
): Shown {
  const lattice = readLattice(space);
  const maps = isOneMap(map) ? undefined : checkMaps(map);
  const z = maps && isTested(maps) ? maps.z : undefined;
  const values = readMap("map", z ?? maps?.mean ?? (map as Vector), lattice);
  const pFwe = options.pFwe ?? maps?.pFwe;
  const threshold = readThreshold(pFwe, options, lattice);
  const label = options.label ?? (maps && (z ? "z" : "posterior mean"));
  const scale = options.scale ?? (z ? "diverging" : undefined);
  const coloring = { range: options.range, label, scale };
  return { volume: describeVolume(lattice), values, threshold, coloring };
}

async function addMap(
  figure: Figure,
  shown: Shown,
  slices: Slice[],
  columns: number,
): Promise<void> {
  const { volume, values, threshold, coloring } = shown;
  const layer = colorMap(figure, volume.space, values, coloring, threshold);
  await addTiles(
    figure,
    slices.map((slice) => ({ slice, layer })),
    columns,
  );
  const width = Math.min(figure.width, 400);
  figure.add(place((figure.width - width) / 2, 0, drawColorBar(figure, layer, width)), BAR_HEIGHT);
  if (!threshold) return;
  const { pFwe, level } = threshold;
  const passed = pFwe.filter((p) => p <= level).length;
  figure.legend([{ label: `pFwe above ${level}`, color: PALE, shape: "area" }]);
  figure.note(`${passed} of ${pFwe.length} locations pass the threshold.`);
}

/** The grid indices of the value furthest from 0. */
function findPeak(volume: Volume, values: Float64Array): number[] {
  let [peak, furthest] = [0, -1];
  values.forEach((value, location) => {
    if (Math.abs(value) > furthest) [peak, furthest] = [location, Math.abs(value)];
  });
  return indicesOf(volume, volume.space.cells[peak]);
}

function checkIndex(name: string, index: number, { space }: Volume, axis: number): number {
  return checkInteger(name, index, { min: 0, below: space.shape[axis] ?? 1 });
}

function readVoxel(volume: Volume, at: number[]): number[] {
  const { length } = volume.space.shape;
  if (at.length !== length)
    throw new InputError(`at needs ${length} indices, but has ${at.length}`);
  return at.map((index, axis) => checkIndex(`at[${axis}]`, index, volume, axis));
}

function readSlices(volume: Volume, axis: number, given: number | number[]): number[] {
  if (typeof given !== "number") {
    return given.map((index, i) => checkIndex(`slices[${i}]`, index, volume, axis));
  }
  const depth = countOf(volume.axes[axis]);
  const length = Math.min(depth, given);
  const { first } = volume.axes[axis];
  return Array.from({ length }, (_, i) => first + Math.floor(((i + 0.5) * depth) / length));
}
