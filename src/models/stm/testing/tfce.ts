import type { Task } from "../../../run/task";
import type { Laplacian } from "../../../spatial/laplacian";
import { ClusterEnhancer } from "./enhance";
import { flipDesigns, FlippedScores, type Flips } from "./flipped-scores";
import type { SearchInput } from "./search";
import { ShuffledScores, type Shuffles } from "./shuffled-scores";
import { type ImageStack, stackSize } from "./stack";

/** Every location at the narrowest scale, and the resamples from `from` up to `to`. */
export interface TfceInput extends Omit<SearchInput<Flips | Shuffles>, "stacks"> {
  stack: ImageStack;
  adjacency: Laplacian;
  from: number;
  to: number;
}

/** The largest enhanced value under each resample, and the whole map if they begin with the data. */
export const tfceTask: Task<TfceInput, { largest: Float64Array; observed?: Float64Array }> = {
  name: "stm-tfce",
  *run(input) {
    const { stack, adjacency, direction, from, to } = input;
    const size = stackSize(stack);
    const maps = Array.from({ length: to - from }, () => new Float32Array(size));
    const heights = new Float64Array(maps.length);
    const measure =
      "bytes" in input.resamples
        ? flipHeights(input, input.resamples)
        : shuffleHeights(input, input.resamples);
    for (let d = 0; d < size; d++) {
      if (d % 128 === 127) yield d;
      if (!measure(d, heights)) continue;
      for (let i = 0; i < maps.length; i++)
        maps[i][d] = direction * heights[i] < 0 ? 0 : heights[i];
    }

    const enhancer = new ClusterEnhancer(adjacency);
    const largest = new Float64Array(maps.length);
    let observed: Float64Array | undefined;
    for (let i = 0, stride = Math.ceil(1e5 / size); i < maps.length; i++) {
      const enhanced = enhancer.enhance(maps[i]);
      if (from + i === 0) observed = enhanced.slice();
      largest[i] = largestOf(enhanced);
      if (i % stride === 0) yield size + i;
    }
    return { largest, observed };
  },
};

function largestOf(values: Float64Array): number {
  let largest = 0;
  for (let d = 0; d < values.length; d++) if (values[d] > largest) largest = values[d];
  return largest;
}

/** Writes a location's height under each resample, and returns false if it has none. */
type MeasureHeights = (location: number, out: Float64Array) => boolean;

function flipHeights({ stack, units, from }: TfceInput, flips: Flips): MeasureHeights {
  const scores = new FlippedScores(flipDesigns(units, flips), units, flips);
  // The T of a joint test is about sqrt(q) where there is nothing, and would form one great cluster.
  const base = Math.sqrt(units.tested.length - 1);
  return (location, out) => {
    if (!scores.load(stack, location)) return false;
    for (let i = 0; i < out.length; i++) {
      const square = scores.statistic(from + i);
      out[i] = Math.sign(square) * Math.max(0, Math.sqrt(Math.abs(square)) - base);
    }
    return true;
  };
}

function shuffleHeights({ stack, units, from, to }: TfceInput, all: Shuffles): MeasureHeights {
  const n = units.tested[0].length;
  const scores = new ShuffledScores(units, {
    count: to - from,
    covariates: all.covariates.subarray(from * n, to * n),
    ratios: [all.ratios[0].subarray(from, to)],
  });
  return (location, out) => {
    if (!scores.load(stack, location, 0)) return false;
    out.set(scores.statistics);
    return true;
  };
}
