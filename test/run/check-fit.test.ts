import { ebfmi, essBulk, essTail, rhat } from "../../src/diagnostics";
import { checkFit as checkInSteps } from "../../src/run/check-fit";
import { autoregressive } from "../diagnostics/support";

function checkFit(fit) {
  for (const steps = checkInSteps(fit); ;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

const many = (count, options) =>
  Array.from({ length: count }, (_, i) => autoregressive(i, options));
const change = (chains, rule) => chains.map((chain, c) => chain.map((x, i) => rule(x, c, i)));
const codes = (fit) => checkFit(fit).map((warning) => warning.code);
const messageOf = (fit, code) => checkFit(fit).find((warning) => warning.code === code)?.message;

const healthy = many(1000, { correlation: 0.3 });
const [base] = healthy;
const fresh = autoregressive("fresh");

test("healthy fits raise nothing, however many parameters they have", () => {
  expect(checkFit({ draws: { healthy } })).toEqual([]);
  // Chance alone takes some of these past 1.01.
  const slower = many(1000, { correlation: 0.6 });
  expect(slower.some((chains) => rhat(chains) > 1.01)).toBe(true);
  expect(checkFit({ draws: { slower } })).toEqual([]);
  expect(checkFit({ draws: {} })).toEqual([]);
});

const SHAPES = {
  normal: (x) => x,
  "heavy tails": (x) => Math.sinh(x * Math.abs(x)),
  skewed: (x) => Math.exp(5 * x),
  "tiny units": (x) => 1e-200 * x,
  "far origin": (x) => 1e9 + x,
  counts: (x) => Math.round(2 * x),
};

describe.each(Object.entries(SHAPES))("with %s", (_, shape) => {
  const among = (chains) => ({
    draws: { healthy: healthy.slice(0, 200), odd: change(chains, shape) },
  });

  test("a healthy parameter raises nothing", () => {
    expect(checkFit(among(fresh))).toEqual([]);
  });

  test.each([
    ["shifted", (x, c) => (c === 2 ? x + 0.6 : x)],
    ["wider", (x, c) => (c === 0 ? 2 * x : x)],
    ["drifting", (x, c, i) => x + i / 1000],
  ])("one %s parameter is found, with its exact R-hat", (_, rule) => {
    const fit = among(change(fresh, rule));
    expect(messageOf(fit, "high-rhat")).toContain(`for odd (${rhat(fit.draws.odd).toFixed(3)}):`);
  });

  test.each([
    ["sticky", autoregressive("sticky", { correlation: 0.9 })],
    ["caught in a tail", change(fresh, (x, c, i) => (c === 1 && i < 90 ? -3 + x / 100 : x))],
  ])("one %s parameter is found, with its exact ESS", (_, chains) => {
    const fit = among(chains);
    const [bulk, tail] = [essBulk, essTail].map((ess) => Math.round(ess(fit.draws.odd)));
    expect(messageOf(fit, "low-ess")).toContain(`for odd (bulk ${bulk}, tail ${tail}),`);
  });
});

test("a parameter that is slow in one tail alone is found", () => {
  const odd = change(fresh, (x, c, i) => (i % 250 < 13 ? x - 10 : x));
  expect(essBulk(odd)).toBeGreaterThan(800);
  expect(messageOf({ draws: { base, odd } }, "low-ess")).toContain(
    `tail ${Math.round(essTail(odd))})`,
  );
});

test("many bad parameters give one warning of a kind, with the worst first", () => {
  const x = healthy.slice(0, 40).map((chains, k) => change(chains, (v, c) => v + (c * k) / 10));
  x.push(change(fresh, (v, c) => v + 100 * c));
  expect(codes({ draws: { x } })).toEqual(["high-rhat", "low-ess"]);
  expect(messageOf({ draws: { x } }, "high-rhat")).toMatch(/for x\[40\] .* and others.*improper/);
});

test("stuck chains are told from fixed values and rare events", () => {
  const stuck = change(fresh, (x, c) => (c === 3 ? 0.5 : x));
  expect(messageOf({ draws: { base, stuck } }, "stuck")).toContain("stuck (1 of 4 chains)");
  const fixed = change(fresh, () => 2);
  const mayBeFixed = (name) => name === "fixed";
  expect(codes({ draws: { base, fixed } })).toEqual(["stuck"]);
  expect(codes({ draws: { base, fixed }, mayBeFixed })).toEqual([]);
  expect(codes({ draws: { fixed }, mayBeFixed })).toEqual(["stuck"]);
  const frozen = change(fresh, (x, c) => c);
  expect(codes({ draws: { base, fixed: frozen }, mayBeFixed })).toContain("stuck");
  expect(codes({ draws: { rare: change(fresh, (x, c, i) => +(c < 2 && i === 7)) } })).toEqual([]);
});

test.each([NaN, Infinity])("one draw of %p is reported", (bad) => {
  const broken = change(fresh, (x, c, i) => (c === 1 && i === 3 ? bad : x));
  const fit = { draws: { base, broken, all: change(fresh, () => bad) } };
  expect(codes(fit)).toEqual(["non-finite"]);
  expect(messageOf(fit, "non-finite")).toContain("broken, all");
});

test("short runs are never passed in silence", () => {
  for (let draws = 0; draws <= 30; draws++) {
    for (const chains of [1, 4]) {
      const found = codes({ draws: { x: autoregressive(draws, { chains, draws }) } });
      expect(found).toContain(draws < 12 ? "few-draws" : "low-ess");
    }
  }
});

test.each(["", "theta."])("the sampler's statistics are read, with prefix %p", (prefix) => {
  const quiet = change(fresh, () => 0);
  const energy = autoregressive(1, { correlation: 0.95 });
  const named = (stats) => ({
    draws: { base, tau: fresh },
    stats: Object.fromEntries(Object.entries(stats).map(([key, value]) => [prefix + key, value])),
  });
  expect(codes(named({ divergent: quiet, saturated: quiet, energy: base }))).toEqual([]);
  const divergent = change(fresh, (x) => +(x < -2.5));
  const saturated = change(fresh, (x, c, i) => +(i < 5));
  const fit = named({ divergent, saturated, energy });
  const count = divergent.flatMap((chain) => [...chain]).filter(Boolean).length;
  expect(codes(fit)).toEqual(["divergences", "saturated-trees", "low-ebfmi"]);
  expect(messageOf(fit, "divergences")).toContain(
    `${count} of 4000 transitions diverged, mostly where tau is low`,
  );
  expect(messageOf(named({ divergent: saturated }), "divergences")).not.toContain("mostly");
  expect(messageOf(fit, "saturated-trees")).toContain("20 of 4000");
  expect(messageOf(fit, "low-ebfmi")).toContain(`lowest ${Math.min(...ebfmi(energy)).toFixed(2)}`);
});

test("a model replaces the advice, or adds to it", () => {
  const draws = { x: autoregressive(1, { correlation: 0.99 }) };
  const advice = { "high-rhat": "Pray.", "low-ess": (usual) => `${usual} Or wait.` };
  const [first, second] = checkFit({ draws, advice });
  expect(first.message).toMatch(/converged\. Pray\.$/);
  expect(second.message).toMatch(/targetEss.* Or wait\.$/);
});

test("it pauses after each scalar, so that a large fit can be cancelled", () => {
  expect([...checkInSteps({ draws: healthy.slice(0, 50) })].length).toBeGreaterThanOrEqual(50);
});
