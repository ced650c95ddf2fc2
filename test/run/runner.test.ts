// The runner, on a model small enough to check by hand: a random walk that counts its steps.
import { InputError } from "../../src/input/errors";
import { createRng } from "../../src/random/rng";
import { chainTask } from "../../src/run/chain";
import { mergeCheckpoints } from "../../src/run/merge";
import { withRun } from "../../src/run/run";
import { loadFit, saveFit } from "../../src/store/saved";
import { fitWalk } from "./walk";

test("warm-up ends on time, and only later draws are kept, with their statistics", async () => {
  const fit = await fitWalk({ seed: 1, chains: 2, warmup: 3, draws: 4, memory: 0 });
  expect(fit.stats.steps.map((chain) => [...chain])).toEqual(Array(2).fill([4, 5, 6, 7]));
  expect([...fit.draws.warmupSteps[1]]).toEqual([3, 3, 3, 3]);
  const rng = createRng(1, "chain 1");
  const normals = Array.from({ length: 7 }, () => rng.normal()).slice(3);
  expect([...fit.draws.x[1]]).toEqual(normals);
  expect([...fit.stats.size[1]]).toEqual(normals);
  expect((await fitWalk({ warmup: 0, draws: 1 })).draws.warmupSteps[0][0]).toBe(0);
});

test("a fresh seed is recorded, and repeats the fit", async () => {
  const [a, b] = [await fitWalk(), await fitWalk()];
  expect(a.seed).not.toBe(b.seed);
  expect(await fitWalk({ seed: a.seed })).toEqual(a);
});

test("chain 2 of seed 1 is not chain 1 of seed 2", async () => {
  const [a, b] = [await fitWalk({ seed: 1 }), await fitWalk({ seed: 2 })];
  expect(new Set([...a.draws.x, ...b.draws.x].map((chain) => chain[0])).size).toBe(8);
});

test("progress rises through both phases to the total, for every chain", async () => {
  const events = [];
  await fitWalk({ warmup: 500, draws: 700, onProgress: (event) => events.push(event) });
  for (const chain of [0, 1, 2, 3]) {
    const own = events.filter((event) => event.chain === chain);
    expect(own[0].phase).toBe("warmup");
    expect(own.at(-1)).toEqual({ chain, phase: "sampling", iteration: 1200, total: 1200 });
    expect(own.every((event, i) => i === 0 || event.iteration > own[i - 1].iteration)).toBe(true);
  }
});

test("options are read once, at the call, also from a class", async () => {
  const nested = { values: [1] };
  const read = jest.fn(() => nested);
  class Options {
    get own() {
      return read();
    }
  }
  const pending = withRun({ name: "late", optionNames: ["own"] }, new Options(), async (run) => {
    await run.breathe();
    return run.options.own;
  });
  nested.values[0] = 2;
  expect(await pending).toEqual({ values: [1] });
  expect(read).toHaveBeenCalledTimes(1);
});

test.each([
  [{ variables: [{ name: "x", size: 3e6 }] }, /more than the 10000000 arrays/],
  [{ variables: [], stateBytes: 3e9 }, /more than the 1000000000 numbers/],
])("the limits count what %j takes beside its draws", async (job, message) => {
  const task = chainTask("still", () => ({ stats: {} }));
  const run = withRun({ name: "large", optionNames: [] }, { draws: 1 }, (run) =>
    run.chains({ task, secondsPerIteration: 0, ...job }),
  );
  await expect(run).rejects.toThrow(message);
});

describe("cancelling", () => {
  test("a timer gets its turn during a long run on the calling thread", async () => {
    const signal = AbortSignal.timeout(20);
    const run = fitWalk({ warmup: 1e9, signal });
    await expect(run).rejects.toMatchObject({ name: "TimeoutError" });
  });

  test("no step is reported after the signal, whose reason is the rejection", async () => {
    const controller = new AbortController();
    const onProgress = jest.fn(() => controller.abort("enough"));
    await expect(fitWalk({ signal: controller.signal, onProgress })).rejects.toBe("enough");
    await expect(fitWalk({ signal: controller.signal, onProgress })).rejects.toBe("enough");
    expect(onProgress).toHaveBeenCalledTimes(1);
  });

  test("it does not wait for a checkpoint that is never saved", async () => {
    const controller = new AbortController();
    const onCheckpoint = () => new Promise(() => controller.abort("enough"));
    await expect(fitWalk({ signal: controller.signal, onCheckpoint })).rejects.toBe("enough");
  });

  test("it does not wait for anything else that a model awaits, and callbacks fall silent", async () => {
    const [controller, onWarning] = [new AbortController(), jest.fn()];
    let warn;
    const options = { signal: controller.signal, onWarning };
    const stalled = withRun({ name: "stalled", optionNames: [] }, options, (run) => {
      warn = run.warn;
      return new Promise(() => {});
    });
    controller.abort("enough");
    await expect(stalled).rejects.toBe("enough");
    warn({ code: "late", message: "" });
    expect(onWarning).not.toHaveBeenCalled();
  });

  test.each(["onProgress", "onWarning"])("a late rejection of %s rejects the run", async (name) => {
    const late = () => new Promise((_, reject) => setTimeout(reject, 20, new Error("away")));
    const options = { targetEss: 1e6, maxDraws: 20, onWarning() {}, [name]: late };
    await expect(fitWalk(options)).rejects.toThrow("away");
  });

  test("an error in a step or a callback ends the run", async () => {
    await expect(fitWalk({ failAt: 5 })).rejects.toThrow("fell over");
    const onCheckpoint = () => Promise.reject(new Error("disk full"));
    await expect(fitWalk({ onCheckpoint })).rejects.toThrow("disk full");
  });
});

describe("carrying on", () => {
  const options = { seed: "s", chains: 2, memory: 0.9 };

  test("from any checkpoint, through bytes, gives the unbroken fit", async () => {
    const whole = await fitWalk(options);
    const saved = [];
    const onCheckpoint = (checkpoint) => saved.push(saveFit(checkpoint));
    expect(await fitWalk({ ...options, onCheckpoint, checkpointSeconds: 0 })).toEqual(whole);
    expect(saved).toHaveLength(60);
    for (const bytes of saved) expect(await fitWalk({ resume: loadFit(bytes) })).toEqual(whole);
  });

  test("a fit grows by draws and by chains, and is itself left alone", async () => {
    const short = await fitWalk(options);
    const before = saveFit(short);
    const more = { draws: 50, chains: 3 };
    expect(await fitWalk({ resume: short, ...more })).toEqual(
      await fitWalk({ ...options, ...more }),
    );
    expect(saveFit(short)).toEqual(before);
  });

  test("targetEss draws until it is met, or warns at maxDraws", async () => {
    const fit = await fitWalk({ ...options, targetEss: 300, maxDraws: 1e5 });
    // An AR(1) chain with coefficient 0.9 needs 19 draws for each effective one.
    const draws = fit.draws.x[0].length;
    expect(2 * draws).toBeGreaterThan(0.7 * 19 * 300);
    expect(2 * draws).toBeLessThan(3 * 19 * 300);
    expect(fit).toEqual(await fitWalk({ ...options, draws }));

    const onWarning = jest.fn();
    const capped = await fitWalk({ ...options, targetEss: 300, maxDraws: 90, onWarning });
    expect(capped.draws.x[0]).toHaveLength(90);
    expect(capped.warnings).toEqual([onWarning.mock.calls[0][0]]);
    expect(capped.warnings[0].code).toBe("target-ess-missed");
  });

  test.each([
    [{ seed: 2 }, /seed is 2, but the run to resume had "s"/],
    [{ warmup: 11 }, /warmup is 11/],
    [{ draws: 5 }, /has 20 already/],
    [{ chains: 1 }, /has chain 1, which these options leave out/],
    [{ memory: 0.1 }, /made with memory 0.9, not 0.1/],
  ])("%j is refused", async (change, message) => {
    await expect(fitWalk({ resume: await fitWalk(options), ...change })).rejects.toThrow(message);
  });

  test("other data, and a fit that went through JSON, are refused", async () => {
    const resume = await fitWalk(options);
    await expect(fitWalk({ resume }, { data: "other" })).rejects.toThrow(/made from other data/);
    await expect(fitWalk({ resume: JSON.parse(JSON.stringify(resume)) })).rejects.toThrow(
      /saveFit/,
    );
  });
});

describe("merging", () => {
  const part = (chainNumbers, more = {}, data = "data") =>
    fitWalk({ seed: 1, chainNumbers, ...more }, { data });

  test("parts in any order give the fit of one run", async () => {
    const resume = mergeCheckpoints([await part([3, 1]), await part([2]), await part([0])]);
    expect(await fitWalk({ resume })).toEqual(await fitWalk({ seed: 1 }));
  });

  test("missing chains are named, as declared or as gaps, until they are run", async () => {
    const onWarning = () => {};
    const merge = async (more, ...lists) => {
      const parts = await Promise.all(lists.map((numbers) => part(numbers, more)));
      expect(parts.flatMap(({ warnings }) => warnings)).toEqual([]);
      return fitWalk({ resume: mergeCheckpoints(parts), onWarning });
    };
    const lacking = (text) => [{ code: "missing-chains", message: expect.stringContaining(text) }];
    expect((await merge({}, [0], [3])).warnings).toEqual(lacking("chains 1, 2 of 4"));
    const gapped = mergeCheckpoints([await part([0]), await part([3])]);
    expect((await fitWalk({ resume: gapped, chains: 2, onWarning })).warnings).toEqual(
      lacking("of 4"),
    );
    const short = await merge({ chains: 6 }, [0, 1, 2, 3], [4]);
    expect(short.warnings).toEqual(lacking("chain 5 of 6"));
    expect((await fitWalk({ resume: short, draws: 30, onWarning })).warnings).toEqual(
      short.warnings,
    );
    const whole = await fitWalk({ seed: 1, chains: 6 });
    expect(await fitWalk({ resume: short, chains: 6 })).toEqual(whole);
    expect(await merge({ chains: 6 }, [0, 1, 2, 3], [4], [5])).toEqual(whole);
    expect(await merge({}, [0], [1])).toEqual(await fitWalk({ seed: 1, chains: 2 }));
  });

  test("parts that do not belong together are refused", async () => {
    const first = await part([0]);
    const unfinished = [];
    await part([1], { checkpointSeconds: 0, onCheckpoint: (saved) => unfinished.push(saved) });
    for (const [other, message] of [
      [await part([0, 1]), /both hold chain 0/],
      [await part([1], { seed: 2 }), /fits\[1\] has seed 2/],
      [await part([1], { draws: 21 }), /fits\[1\] has draws 21/],
      [await part([1], { memory: 0 }), /fits\[1\] was made with memory 0, not 0.5/],
      [await part([1], {}, "other"), /fits\[1\] was made from other data/],
      [unfinished[0], /chain 1 of fits\[1\] has not finished/],
    ]) {
      const merge = async () => fitWalk({ resume: mergeCheckpoints([first, other]) });
      await expect(merge()).rejects.toThrow(message);
    }
  });
});

test.each([
  [{ iterations: 5 }, /unknown key "iterations"/],
  [{ chains: 0 }, /chains must be at least 1, but is 0/],
  [{ draws: 1.5 }, /draws must be a whole number, but is 1.5/],
  [{ draws: 1e9 }, /more than the 1000000000 numbers/],
  // The two statistics count too.
  [{ draws: 3e8, chains: 1 }, /more than the 1000000000 numbers/],
  [{ draws: 2e7, onCheckpoint() {} }, /past the 2 GB that can be saved/],
  [{ warmup: -1 }, /warmup must be at least 0/],
  [{ seed: NaN }, /seed must be/],
  [{ workers: "2" }, /workers must be a whole number, but is "2"/],
  [{ signal: new AbortController() }, /signal must be an AbortSignal/],
  [{ onProgress: true }, /onProgress must be a function/],
  [{ chainNumbers: [1, 1] }, /chain 1 twice/],
  [{ chainNumbers: [4], chains: 4 }, /chainNumbers\[0\] must be less than 4/],
  [{ maxDraws: 100 }, /needs a targetEss/],
  [null, /must be an object/],
])("the options %j are an InputError", async (options, message) => {
  const error = await fitWalk(options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});
