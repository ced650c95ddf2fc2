/** Far more than any fraction in the library needs. */
const MAX_TERMS = 10_000;

/** first + top(1) / (bottom(1) + top(2) / (bottom(2) + ...)), by Lentz's forward recurrence. */
export function continuedFraction(
  first: number,
  top: (n: number) => number,
  bottom: (n: number) => number,
): number {
  let value = first;
  let numeratorRatio = first;
  let denominatorRatio = Infinity;
  for (let n = 1; n <= MAX_TERMS; n++) {
    const a = top(n);
    const b = bottom(n);
    numeratorRatio = b + a / numeratorRatio;
    denominatorRatio = b + a / denominatorRatio;
    const change = numeratorRatio / denominatorRatio;
    value *= change;
    if (!(Math.abs(change - 1) > Number.EPSILON)) return value;
  }
  throw new Error(`a continued fraction did not converge in ${MAX_TERMS} terms`);
}
