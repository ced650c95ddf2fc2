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
export function ticksOf({ domain, names, hidden }: Axis, count: number): Map<number, string> {
  if (hidden) return new Map();
  if (names) return new Map(names.entries());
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
  const ticks = steps.map(multiplesOf).find((values) => values.length > 1) ?? domain;
  const texts = formatNumbers(ticks, 15);
  return new Map(ticks.map((tick, i) => [tick, texts[i]]));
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
