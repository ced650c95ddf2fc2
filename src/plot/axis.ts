/** The least and the greatest value. */
export type Extent = [number, number];

/** One axis of a chart. */
export interface Axis {
  domain: Extent;
  label?: string;
  /** Text for the ticks 0, 1, 2..., in place of numbers. */
  names?: readonly string[];
  /** Leaves out the ticks of a scale that means nothing, such as a density's. */
  hidden?: boolean;
  /** The domain and the marks are natural logarithms, and the ticks say what they are of. */
  log?: boolean;
}

/** The extent of the finite values, widened by `margin` of itself each way. It is never empty. */
export function extentOf(lists: readonly ArrayLike<number>[], margin = 0): Extent {
  let low = Infinity;
  let high = -Infinity;
  for (const list of lists) {
    for (let i = 0; i < list.length; i++) {
      const value = list[i];
      if (value < low && value > -Infinity) low = value;
      if (value > high && value < Infinity) high = value;
    }
  }
  if (low > high) return [0, 1];
  const pad = low === high ? Math.abs(low) / 10 || 1 : margin * high - margin * low;
  return [low - pad, high + pad];
}

/** About `count` round numbers within an axis, or its names, each with its text. */
export function ticksOf({ domain, names, hidden, log }: Axis, count: number): Map<number, string> {
  if (hidden) return new Map();
  if (names) return new Map(names.entries());
  const ticks = log ? logTicks(domain, count) : evenTicks(domain, count);
  const texts = formatNumbers(ticks, 15);
  return new Map(ticks.map((tick, i) => [log ? Math.log(tick) : tick, texts[i]]));
}

function evenTicks(domain: Extent, count: number): number[] {
  const [low, high] = domain;
  const rough = high / count - low / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const multiplesOf = (step: number): number[] => {
    const first = Math.ceil(low / step - 1e-9);
    return Array.from(
      { length: Math.floor(high / step + 1e-9) - first + 1 },
      (_, i) => (first + i) * step,
    );
  };
  // The longest step that is not much over the rough one, and that gives a scale: two ticks.
  const steps = [10, 5, 2, 1, 0.5].map((m) => m * power).filter((step) => step <= 1.6 * rough);
  return steps.map(multiplesOf).find((values) => values.length > 1) ?? domain;
}

/** The leading digits of ticks within a decade, from the sparsest to the densest. */
const LEADS = [[1], [1, 3], [1, 2, 5], [1, 1.5, 2, 3, 5, 7]];

/** Round numbers about evenly spaced in their logarithms. Within a factor of 4, even steps. */
function logTicks([low, high]: Extent, count: number): number[] {
  if (high - low < Math.log(4)) return evenTicks([Math.exp(low), Math.exp(high)], count);
  const [first, last] = [Math.floor(low / Math.LN10), Math.floor(high / Math.LN10)];
  const stride = Math.max(1, Math.floor((last - first) / count));
  const choices = LEADS.map((leads) =>
    Array.from({ length: last - first + 1 }, (_, i) => first + i)
      .filter((power) => power % stride === 0)
      .flatMap((power) => leads.map((lead) => Number(`${lead}e${power}`)))
      .filter((tick) => Math.log(tick) >= low && Math.log(tick) <= high),
  );
  // The densest that is not much over the count, and at the least one that gives a scale.
  const fitting = choices.filter((ticks) => ticks.length > 1 && ticks.length <= 1.3 * count + 1);
  return fitting.at(-1) ?? choices.find((ticks) => ticks.length > 1)!;
}

/** Numbers to at most `digits` significant digits, all with exponents if that is much shorter. */
export function formatNumbers(values: readonly number[], digits: number): string[] {
  const rounded = values.map((value) => Number(value.toPrecision(digits)));
  const plain = rounded.map(String);
  const scientific = rounded.map((x) => (x === 0 ? "0" : x.toExponential().replace("+", "")));
  const longest = (texts: string[]): number => Math.max(...texts.map((text) => text.length));
  const isLong = longest(plain) > longest(scientific) + 2 || plain.join().includes("e");
  return (isLong ? scientific : plain).map((text) => text.replace(/^-/, "−"));
}

/** A probability as a percentage, such as "95%". */
export function formatPercent(probability: number): string {
  return `${Number((100 * probability).toPrecision(6))}%`;
}
