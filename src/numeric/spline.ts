/** The knots of a spline of 4 degrees of freedom, with its two ends. */
const KNOTS = 5;

/**
 * The columns that, with 1 and x, span the natural cubic splines with knots at the ends and quartiles
 * of x. There are three, or fewer if x has few distinct values.
 */
export function naturalSpline(x: Float64Array): Float64Array[] {
  const sorted = x.slice().sort();
  const [least, range] = [sorted[0], sorted[x.length - 1] - sorted[0]];
  const quartilesOf = (values: ArrayLike<number>): number[] => [
    ...new Set(
      Array.from({ length: KNOTS }, (_, k) => {
        return values[Math.round((k * (values.length - 1)) / (KNOTS - 1))];
      }),
    ),
  ];
  const usual = quartilesOf(sorted);
  const knots = usual.length === KNOTS ? usual : quartilesOf([...new Set(sorted)]);
  const [at, ends] = [x, Float64Array.from(knots)].map((all) =>
    all.map((v) => (v - least) / range),
  );
  // Within the ends, the usual basis needs only one cube for each knot.
  const cube = (u: number, knot: number): number => Math.max(0, u - knot) ** 3 / (1 - knot);
  return Array.from(ends.subarray(0, -2), (knot) =>
    at.map((u) => cube(u, knot) - cube(u, ends[ends.length - 2])),
  );
}
