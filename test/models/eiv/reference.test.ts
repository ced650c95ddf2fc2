import { fit, misses, reference } from "./support";

// CmdStan's default model is a mixture over evenly spaced angles.
jest.mock("../../../src/models/eiv/angles", () => {
  const actual = jest.requireActual("../../../src/models/eiv/angles");
  return { ...actual, unknownTangents: (groups) => actual.unknownTangents(groups, false) };
});

// test/public-data/eiv-reference.check.ts has these at full length.
test.each(["study", "alike", "dense", "weak", "noisy"])("eiv-%s matches CmdStan", async (name) => {
  const { data, model, robust, posterior } = reference(name);
  const { draws } = await fit(data, {
    preset: model,
    robust,
    draws: name === "weak" ? 5000 : 2500,
  });
  expect(misses(draws, posterior, 0.03)).toEqual([]);
});
