const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;
const LOW = DIGITS - 1;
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
  let order: Int32Array = new Int32Array(n);
  for (let i = 0; i < n; i++) order[i] = i;
  const compare = (a: number, b: number): number => values[a] - values[b];
  if (n < SHORT) return order.sort(compare);

  const keys = orderedKeys(values);
  const starts = new Int32Array(DIGITS);
  let spare: Int32Array = new Int32Array(n);
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    sortByDigit(keys, shift, order, spare, starts);
    [order, spare] = [spare, order];
  }
  for (let end = 1; end < n; end++) {
    if (values[order[end - 1]] <= values[order[end]]) continue;
    const key = keys[order[end]];
    let start = end - 1;
    while (start > 0 && keys[order[start - 1]] === key) start--;
    while (end + 1 < n && keys[order[end + 1]] === key) end++;
    order.subarray(start, end + 1).sort(compare);
  }
  return order;
}

/** Each value's distance from one of them in single precision, as bits that sort unsigned. */
function orderedKeys(values: Float64Array): Int32Array {
  const n = values.length;
  const origin = values[n >> 1];
  const singles = new Float32Array(n);
  for (let i = 0; i < n; i++) singles[i] = values[i] - origin;
  const keys = new Int32Array(singles.buffer);
  // Flip every bit of a negative number, and the sign bit of any other.
  for (let i = 0; i < n; i++) keys[i] ^= (keys[i] >> 31) | (1 << 31);
  return keys;
}

/** A stable counting sort of the indices `from` by one digit of their keys. */
function sortByDigit(
  keys: Int32Array,
  shift: number,
  from: Int32Array,
  to: Int32Array,
  starts: Int32Array,
): void {
  starts.fill(0);
  for (let i = 0; i < keys.length; i++) starts[(keys[i] >>> shift) & LOW]++;
  for (let digit = 0, total = 0; digit < DIGITS; digit++) {
    const count = starts[digit];
    starts[digit] = total;
    total += count;
  }
  for (let i = 0; i < from.length; i++) {
    const index = from[i];
    to[starts[(keys[index] >>> shift) & LOW]++] = index;
  }
}
