import { Worker } from "node:worker_threads";
import { defineModel, InputError, sample, saveFit } from "../../src";
import { smallStudies } from "../support/small-studies";
import { spawnWorker } from "../support/threads";

const options = { seed: 1, warmup: 30, draws: 30, onWarning() {} };
const endless = { ...options, warmup: 1e9, workers: 2 };
const model = smallStudies.sample.data;

/** Workers whose ends can be awaited. */
function watched(spawn = spawnWorker) {
  const [workers, exits] = [[], []];
  const createWorker = () => {
    const worker = spawn();
    workers.push(worker);
    exits.push(new Promise((resolve) => worker.on("exit", resolve)));
    return worker;
  };
  return { workers, createWorker, allEnded: () => Promise.all(exits) };
}

test.each(Object.entries(smallStudies))(
  "%s: workers give the same fit, with checkpoints on the way, and then end",
  async (_, { fit, data }) => {
    const { createWorker, allEnded } = watched();
    const last = new Map();
    const parallel = await fit(data, {
      ...options,
      workers: 3,
      createWorker,
      checkpointSeconds: 0.005,
      onCheckpoint() {},
      onProgress: ({ chain, iteration }) => last.set(chain, iteration),
    });
    expect(await allEnded()).toHaveLength(3);
    expect([...last.values()]).toEqual([60, 60, 60, 60]);
    // Through bytes, since what a worker sends belongs to another realm than jest's sandbox.
    const alone = await fit(data, { ...options, workers: 0 });
    expect(Buffer.compare(saveFit(parallel), saveFit(alone))).toBe(0);
  },
);

test("a caller's own function stays on the calling thread", async () => {
  const createWorker = jest.fn();
  const target = { dimension: 1, logDensity: ([x]) => -x * x };
  const fit = await sample(target, { ...options, workers: 2, createWorker });
  expect(fit.draws.x[0]).toHaveLength(4);
  expect(createWorker).not.toHaveBeenCalled();
  expect(fit.warnings[0].code).toBe("one-thread");
});

test("cancelling ends every worker, and rejects with the reason", async () => {
  const { createWorker, allEnded } = watched();
  const controller = new AbortController();
  const onProgress = jest.fn(() => controller.abort("enough"));
  const run = sample(model, { ...endless, createWorker, onProgress, signal: controller.signal });
  await expect(run).rejects.toBe("enough");
  expect(await allEnded()).toHaveLength(2);
  expect(onProgress).toHaveBeenCalledTimes(1);
});

test("one worker's death ends the other, and rejects", async () => {
  const { workers, createWorker, allEnded } = watched();
  const onProgress = () => void workers[0].terminate();
  await expect(sample(model, { ...endless, createWorker, onProgress })).rejects.toThrow(
    /a worker stopped early/,
  );
  expect(await allEnded()).toHaveLength(2);
});

test("an error in onProgress ends every worker", async () => {
  const { createWorker, allEnded } = watched();
  const onProgress = () => {
    throw new Error("no screen");
  };
  await expect(sample(model, { ...endless, createWorker, onProgress })).rejects.toThrow(
    "no screen",
  );
  expect(await allEnded()).toHaveLength(2);
});

test("a worker that cannot start is an error that says what to do", async () => {
  const { createWorker, allEnded } = watched(() => new Worker("throw 1", { eval: true }));
  await expect(sample(model, { ...endless, createWorker })).rejects.toThrow(/pass createWorker/);
  expect(await allEnded()).toHaveLength(2);
});

test("an InputError in a worker is the same InputError as without workers", async () => {
  const impossible = defineModel((m) => {
    const x = m.flat("x");
    m.addLogDensity(x.square().add(1).neg().log());
    return { x };
  });
  const errorWith = (workers) =>
    sample(impossible, { ...options, chains: 1, workers }).catch((error) => error);
  const error = await errorWith(1);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toBe((await errorWith(0)).message);
});
