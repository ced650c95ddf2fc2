/** Okabe and Ito's colours, which readers with any common colour blindness can tell apart. */
const PALETTE = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#000000",
  "#f0e442",
];

/** How many series can each have a colour of their own. */
export const DISTINCT_COLORS = 8;

export const BLUE = "#0072b2";
export const VERMILION = "#d55e00";
export const INK = "#222222";
export const GREY = "#666666";
export const PALE = "#cccccc";

/** From blue through light grey to red. White is left for what lies outside a mask. */
export const DIVERGING = ["#053061", "#4393c3", "#ebebeb", "#d6604d", "#67001f"];

/** The colour of the series at `index`. Past the distinct ones, they repeat. */
export function seriesColor(index: number): string {
  return PALETTE[index % DISTINCT_COLORS];
}
