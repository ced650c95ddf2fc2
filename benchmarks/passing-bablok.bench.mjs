// passingBablok beside a sorted list of all the slopes, which is how it is usually computed.
import { passingBablok, simulateEiv } from "ergodic";
import { cpuTime, round } from "./support/measure.mjs";

/** The list takes 8 bytes a slope: 400 MB at this many pairs. */
const MAX_LISTED = 10_000;

function byListing({ x, y }) {
  const slopes = new Float64Array((x.length * (x.length - 1)) / 2);
  let [count, shift] = [0, 0];
  for (let i = 0; i < x.length; i++) {
    for (let j = 0; j < i; j++) {
      const slope = (slopes[count++] = (y[i] - y[j]) / (x[i] - x[j]));
      if (slope < -1) shift++;
    }
  }
  slopes.sort();
  return (slopes[((count - 1) >> 1) + shift] + slopes[(count >> 1) + shift]) / 2;
}

const table = {};
for (const pairs of [1000, 10_000, 100_000]) {
  const { data } = simulateEiv({ groups: 1, pairs, seed: 1 });
  const ours = await cpuTime(() => passingBablok(data).slope.estimate);
  table[pairs] = { "CPU seconds": round(ours.seconds) };
  if (pairs > MAX_LISTED) continue;
  const listed = await cpuTime(() => byListing(data));
  table[pairs]["times as fast as a list"] = round(listed.seconds / ours.seconds);
  table[pairs]["same slope"] = Math.abs(listed.result - ours.result) < 1e-12;
}
console.table(table);
