import { readFileSync } from "node:fs";
import { readTable } from "../../src/io";
import { fit, misses, reference } from "../models/eiv/support";
import { publicData } from "../support/public-data";

// CmdStan's default model is a mixture over evenly spaced angles.
jest.mock("../../src/models/eiv/angles", () => {
  const actual = jest.requireActual("../../src/models/eiv/angles");
  return { ...actual, unknownTangents: (groups) => actual.unknownTangents(groups, false) };
});

function publicPairs({ file, x, y, group, where }) {
  const all = readTable(readFileSync(publicData(file.replace("data/", "")), "utf8"));
  const table = all.filter((row) => row.method === where.method);
  return { x: table.numbers(x), y: table.numbers(y), group: table.text(group) };
}

test.each(["oximeters", "study", "alike", "dense", "weak", "noisy"])(
  "eiv-%s matches CmdStan at 4 x 10,000 draws",
  async (name) => {
    const { data, model, robust, posterior } = reference(name);
    const given = data.file ? publicPairs(data) : data;
    const { draws } = await fit(given, { preset: model, robust, draws: 10_000 });
    expect(misses(draws, posterior, 0.03)).toEqual([]);
  },
);
