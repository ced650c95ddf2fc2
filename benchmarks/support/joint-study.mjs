/**
 * Simulates methods and a reference that read the same true values. `slopes[m][g]` is of the
 * reference on method m in group g, and `noise[k][g]` is the sd of the reference (k = 0) or a method.
 * `errors(g, level)` may give the standard errors of a row, one for each of those.
 */
export function simulateMethods({ rows, slopes, noise, level, errors }, rng) {
  const columns = noise.map(() => []);
  const group = [];
  rows.forEach((count, g) => {
    for (let i = 0; i < count; i++) {
      const t = level(g);
      const own = errors?.(g, t) ?? noise.map(() => rng.normal());
      columns.forEach((column, k) =>
        column.push(t / (slopes[k - 1]?.[g] ?? 1) + noise[k][g] * own[k]),
      );
      group.push(g);
    }
  });
  const [reference, ...methods] = columns;
  return { reference, methods: Object.fromEntries(methods.map((x, m) => [`m${m}`, x])), group };
}
