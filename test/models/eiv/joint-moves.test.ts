import { gamma, normal } from "../../../src/distributions";
import { MethodMoves } from "../../../src/models/eiv/joint/method-moves";
import { emptyJointState } from "../../../src/models/eiv/joint/model";
import { JointPosterior } from "../../../src/models/eiv/joint/posterior";
import { SharedMoves } from "../../../src/models/eiv/joint/shared-moves";
import { createRng } from "../../../src/random/rng";

// With no data the posterior is the prior, which can be drawn from exactly. A move with a wrong
// Jacobian, or a missing prior, then shifts the draws that it is applied to.
const [slope, sd] = [normal({ mean: 0.5, sd: 1 }), gamma({ shape: 3, rate: 3 })];
const spec = ({ family, parameters }) => ({ description: { family, parameters }, unit: 1 });
const at = (channel, group) => ({ channel, group });
/** Method 0 is in both groups, and method 1 only in the first, so it has no hierarchy. */
const model = {
  groups: [
    [0, 1, 2],
    [3, 4],
  ].map((channels) => ({ channels, sets: [] })),
  methodOf: [-1, 0, 1, -1, 0],
  methods: [
    { groups: [at(1, 0), at(4, 1)], slope: spec(slope), slopeSd: spec(sd), sigmaX: spec(sd) },
    { groups: [at(2, 0)], slope: spec(slope), sigmaX: spec(sd) },
  ],
  sigmaTrue: spec(sd),
  sigmaY: spec(sd),
};
const STARTS = 1500;

test.each([
  ["a method with a hierarchy", (own) => own.method(0)],
  ["a method without one", (own) => own.method(1)],
  ["the reference's noise", (own) => own.reference(1)],
  ["sigmaTrue", (_, shared) => shared.sigmaTrue(0)],
  ["a group's scale", (_, shared) => shared.rescaleGroup(0)],
  ["all scales", (_, shared) => shared.rescaleAll()],
  ["noise between methods", (_, shared) => shared.trade(0, 1, 2)],
  ["noise from the reference", (_, shared) => shared.trade(0, 0, 1)],
  ["noise to the reference", (_, shared) => shared.trade(1, 4, 3)],
])("moving %s keeps the prior", (_, move) => {
  const rng = createRng(1);
  const [posterior, state] = [new JointPosterior(model), emptyJointState(model)];
  const moves = [MethodMoves, SharedMoves].map((Moves) => new Moves(posterior, state, rng));
  const features = () => {
    const slopes = [state.slope[0], ...state.channelSlope];
    const sizes = [state.slopeSd[0], ...state.sigmaTrue, ...state.noise, ...slopes.map(Math.abs)];
    const z = [1, 4].map(
      (c) => Math.abs(state.channelSlope[c] - state.slope[0]) / state.slopeSd[0],
    );
    return [...slopes, ...z, ...sizes.map(Math.log)];
  };
  const changes = Array.from({ length: STARTS }, () => {
    [state.slope[0], state.slopeSd[0]] = [slope.sample(rng), sd.sample(rng)];
    for (const c of [1, 4])
      state.channelSlope[c] = state.slope[0] + state.slopeSd[0] * rng.normal();
    state.channelSlope[2] = slope.sample(rng);
    for (const sds of [state.sigmaTrue, state.noise]) sds.set(sds.map(() => sd.sample(rng)));
    const before = features();
    for (let i = 0; i < 3; i++) move(...moves);
    return features().map((value, k) => value - before[k]);
  });
  const scores = changes[0].flatMap((_, k) => {
    const own = changes.map((change) => change[k]);
    const size = Math.hypot(...own);
    return size > 1e-9 ? Math.abs(own.reduce((a, b) => a + b)) / size : [];
  });
  expect(scores.length).toBeGreaterThan(0);
  expect(Math.max(...scores)).toBeLessThan(4);
});
