/** Below this length, clearing the digit counts costs more than comparing. */
const SHORT = 64;

/**
 * The indices of finite `values`, from the smallest value to the largest.
 *
 * A radix sort of 32-bit keys, several times quicker than a sort by comparison. The keys keep the
 * order but merge close values, so runs of equal keys are then put right by comparison.
 */
export function argsort(values: Float64Array): Int32Array {
  const n = values.length;
  const compare = (a: number, b: number): number => values[a] - values[b];
  if (n < SHORT) return Int32Array.from(values.keys()).sort(compare);

  const keys = orderedKeys(values);
  const order = new Int32Array(n);
  radixSort(keys, order);
  for (let end = 0, previous = -Infinity; end < n; end++) {
    if (values[order[end]] < previous) {
      const key = keys[order[end]];
      let start = end - 1;
      while (start > 0 && keys[order[start - 1]] === key) start--;
      while (end + 1 < n && keys[order[end + 1]] === key) end++;
      order.subarray(start, end + 1).sort(compare);
    }
    previous = values[order[end]];
  }
  return order;
}

/** Each value's distance from one of them in single precision, as bits that sort unsigned. */
function orderedKeys(values: Float64Array): Int32Array {
  const n = values.length;
  const origin = values[n >> 1];
  const singles = new Float32Array(n);
  const keys = new Int32Array(singles.buffer);
  for (let i = 0; i < n; i++) {
    singles[i] = values[i] - origin;
    // Flip every bit of a negative number, and the sign bit of any other.
    keys[i] ^= (keys[i] >> 31) | (1 << 31);
  }
  return keys;
}

/** Writes the indices of `keys` in order, by a stable counting sort on each of three 11-bit digits. */
function radixSort(keys: Int32Array, order: Int32Array): void {
  const n = keys.length;
  const starts = new Int32Array(3 * 2048);
  for (let i = 0; i < n; i++) {
    const key = keys[i];
    starts[key & 2047]++;
    starts[2048 + ((key >>> 11) & 2047)]++;
    starts[4096 + (key >>> 22)]++;
  }
  for (let digit = 0, total = 0; digit < starts.length; digit++) {
    if ((digit & 2047) === 0) total = 0;
    const count = starts[digit];
    starts[digit] = total;
    total += count;
  }
  const spare = new Int32Array(n);
  for (let i = 0; i < n; i++) order[starts[keys[i] & 2047]++] = i;
  for (let i = 0; i < n; i++) {
    const index = order[i];
    spare[starts[2048 + ((keys[index] >>> 11) & 2047)]++] = index;
  }
  for (let i = 0; i < n; i++) {
    const index = spare[i];
    order[starts[4096 + (keys[index] >>> 22)]++] = index;
  }
}
