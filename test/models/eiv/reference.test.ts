import { fit, misses, reference } from "./support";

// test/public-data/eiv.check.ts has these at full length.
test.each(["study", "alike", "dense", "weak", "noisy"])("eiv-%s matches CmdStan", async (name) => {
  const { data, model, robust, posterior } = reference(name);
  const { draws } = await fit(data, {
    preset: model,
    robust,
    draws: name === "weak" ? 5000 : 2500,
  });
  expect(misses(draws, posterior, 0.03)).toEqual([]);
});
