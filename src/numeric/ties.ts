/** The share of the pairs of some values that are equal. Sorts them. */
export function tiedShare(values: Float64Array): number {
  const n = values.sort().length;
  let ties = 0;
  for (let i = 1, run = 0; i < n; i++) ties += run = values[i] === values[i - 1] ? run + 1 : 0;
  return ties && (2 * ties) / (n * (n - 1));
}
