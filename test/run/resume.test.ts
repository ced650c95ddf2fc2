// What a resumed run remembers, and what a later release may change under it.
import ndarray from "ndarray";
import { createRng, fitStm, loadFit, saveFit } from "../../src";
import { mergeCheckpoints } from "../../src/run/merge";
import { smallStudies } from "../support/small-studies";
import { fitWalk } from "./walk";

const options = { seed: 1, chains: 2, memory: 0.9, onWarning() {} };

async function withCheckpoints(given, release) {
  const saved = [];
  const onCheckpoint = (checkpoint) => saved.push(loadFit(saveFit(checkpoint)));
  return { whole: await fitWalk({ ...given, onCheckpoint }, release), saved };
}

/** The run as a release with other samplers sees it. */
function stale(run) {
  const checkpoint = loadFit(saveFit(run.checkpoint ?? run));
  for (const { tuning } of checkpoint.chains) Object.assign(tuning, { version: 0, state: null });
  return checkpoint;
}

describe.each([
  ["that is met", { targetEss: 100, maxDraws: 1e5 }],
  ["that the default maxDraws cuts short", { targetEss: 1e6 }],
  ["with its own first draws", { targetEss: 1e6, draws: 7 }],
  ["that a given maxDraws cuts short", { targetEss: 1e6, maxDraws: 90 }],
])("a targetEss %s", (_, goal) => {
  test("gives the unbroken run from each checkpoint, whether or not it is given again", async () => {
    const { whole, saved } = await withCheckpoints({ ...options, ...goal });
    expect(saved.length).toBeGreaterThan(2);
    for (const resume of [...saved, whole]) {
      expect(await fitWalk({ resume, onWarning() {} })).toEqual(whole);
      expect(await fitWalk({ ...options, ...goal, resume })).toEqual(whole);
    }
  });
});

test("a missed target is taken up with a larger maxDraws, and never by a merge", async () => {
  const goal = { ...options, targetEss: 1e6, maxDraws: 30 };
  const more = await fitWalk({ resume: await fitWalk(goal), maxDraws: 70, onWarning() {} });
  expect(more.draws).toEqual((await fitWalk({ ...options, draws: 70 })).draws);
  const parts = await Promise.all([0, 1].map((c) => fitWalk({ ...goal, chainNumbers: [c] })));
  const merged = await fitWalk({ resume: mergeCheckpoints(parts) });
  expect(merged).toEqual(await fitWalk({ ...options, draws: 30 }));
});

test("a checkpoint remembers how often to take the next", async () => {
  const { saved } = await withCheckpoints({ ...options, checkpointSeconds: 0 });
  expect((await withCheckpoints({ resume: saved[9] })).saved).toEqual(saved.slice(10));
});

describe("draws that were written to", () => {
  test.each([
    [(fit) => fit.draws.x[1].sort(), /draws of x in chain 1 changed/],
    [(fit) => (fit.draws.x[0][3] += 1e-15), /draws of x in chain 0 changed/],
    [(fit) => fit.stats.size[0].reverse(), /stats of size in chain 0 changed/],
  ])("are noticed, through bytes and in a merge too: %s", async (change, message) => {
    const fit = await fitWalk(options);
    change(fit);
    for (const resume of [fit, loadFit(saveFit(fit)), mergeCheckpoints([fit])]) {
      await expect(fitWalk({ resume, draws: 30 })).rejects.toThrow(message);
    }
  });

  test("are noticed in a checkpoint of a run that goes on", async () => {
    const onCheckpoint = ({ chains }) => chains[0].draws.x.sort();
    const run = fitWalk({ ...options, onCheckpoint, checkpointSeconds: 0 });
    await expect(run).rejects.toThrow(/a checkpoint of this run has had its draws of x/);
  });

  test("do not reach the fit that they were resumed from", async () => {
    const fit = await fitWalk(options);
    (await fitWalk({ resume: fit })).draws.x[0].sort();
    expect(fit).toEqual(await fitWalk(options));
  });
});

describe("in a later release", () => {
  test("stale tuning is learnt again from the stored position, and draws are kept", async () => {
    const fit = await fitWalk({ ...options, memory: 1 });
    const longer = await fitWalk({ resume: stale(fit), draws: 21 });
    expect(longer.draws.x[1].subarray(0, 20)).toEqual(fit.draws.x[1]);
    // Ten steps of warm-up, and one more, on the stored stream.
    const rng = createRng(0);
    rng.restore(fit.checkpoint.chains[1].rng);
    let x = fit.draws.x[1][19];
    for (let i = 0; i < 11; i++) x += rng.normal();
    expect([longer.draws.x[1][20], longer.draws.warmupSteps[1][20]]).toEqual([x, 10]);
    expect(longer.checkpoint.chains[1].iteration).toBe(31);
  });

  test("tuning again can itself be broken off, from any stored place", async () => {
    const { saved } = await withCheckpoints({ ...options, chains: 1, checkpointSeconds: 0 });
    for (const stored of [saved[3], saved[9], saved[10], saved[25]]) {
      const again = await withCheckpoints({ resume: stale(stored) });
      expect([...again.whole.draws.warmupSteps[0]]).toEqual(Array(20).fill(10));
      for (const resume of again.saved) expect(await fitWalk({ resume })).toEqual(again.whole);
    }
  });

  test("draws are found by name, and a new statistic is NaN before it was kept", async () => {
    const release = { order: ["warmupSteps", "x"], extraStat: true };
    const longer = await fitWalk({ resume: await fitWalk(options), draws: 21 }, release);
    expect(longer.draws).toEqual((await fitWalk({ ...options, draws: 21 })).draws);
    expect([...longer.stats.extra[0].subarray(19)]).toEqual([NaN, 1]);
    const other = fitWalk({ resume: longer }, { order: ["x", "y"] });
    await expect(other).rejects.toThrow(/no draws of y/);
  });

  test("a new option has its default, and another value is refused", async () => {
    const [resume, release] = [await fitWalk(options), { newOptions: { drift: 0 } }];
    for (const more of [{}, { drift: 0 }]) {
      expect((await fitWalk({ resume, ...more }, release)).draws).toEqual(resume.draws);
    }
    await expect(fitWalk({ resume, drift: 1 }, release)).rejects.toThrow(/drift 0, not 1/);
  });

  test("a correction refuses only the earlier runs that it applies to", async () => {
    const corrected = (applies) => ({ corrections: [{ applies, change: "mends the walk" }] });
    const earlier = await fitWalk(options);
    await expect(fitWalk({ resume: earlier }, corrected(true))).rejects.toThrow(
      /must not mix. This release mends the walk/,
    );
    const later = await fitWalk({ resume: earlier }, corrected(false));
    expect((await fitWalk({ resume: later }, corrected(true))).draws).toEqual(earlier.draws);
    await expect(fitWalk({ resume: later })).rejects.toThrow(/made by a later release/);
  });
});

test("an option given as an ndarray is remembered, and compared by its values", async () => {
  const { data } = smallStudies.fitStm;
  const short = { seed: 1, chains: 1, warmup: 5, permutations: 0, onWarning() {} };
  const values = Float64Array.from({ length: 18 }, (_, i) => i / 20);
  const lambda = ndarray(values, [9], [2], 1);
  const resume = loadFit(saveFit(await fitStm(data, { ...short, lambda, draws: 5 })));
  const longer = await fitStm(data, { resume, draws: 8, onWarning() {} });
  expect(longer.draws).toEqual((await fitStm(data, { ...short, lambda, draws: 8 })).draws);
  const other = fitStm(data, { resume, lambda: ndarray(values, [9], [2], 0), onWarning() {} });
  await expect(other).rejects.toThrow(/made with lambda/);
});
