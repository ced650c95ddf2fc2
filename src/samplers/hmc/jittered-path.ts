import type { Rng } from "../../random/rng";
import type { KernelContext } from "../kernel";
import type { HmcSettings } from "../options";
import { type Leapfrog, PhasePoint } from "./leapfrog";
import { type Extent, Tally, type Trajectory } from "./trajectory";

/** A normal's orbit takes about pi to turn back, and has forgotten its start after half of that. */
const PATH_PER_TURN = 0.55;
/** A path is this share longer or shorter at most, so that no orbit always ends where it began. */
const JITTER = 0.8;

/** A path of random length, whose end is accepted or rejected by Metropolis's rule. */
export class JitteredPath implements Trajectory {
  readonly tally = new Tally();
  private readonly rng: Rng;
  private readonly end: PhasePoint;

  constructor(
    private readonly settings: HmcSettings,
    { target, rng }: KernelContext,
  ) {
    this.rng = rng;
    this.end = new PhasePoint(new Float64Array(target.dimension));
  }

  run(current: PhasePoint, leapfrog: Leapfrog, extent: Extent): void {
    const { tally, end, rng, settings } = this;
    tally.start(current);
    end.copyMotion(current);
    const wanted = (settings.pathLength ?? PATH_PER_TURN * extent.turnLength) / leapfrog.stepSize;
    // The mean is capped before the jitter, so that a path that is cut short still varies.
    const mean = Math.min(wanted, settings.maxSteps / (1 + JITTER));
    tally.saturated = mean < wanted;
    const jittered = mean * (1 + JITTER * (2 * rng.uniform() - 1));
    const steps = Math.max(1, Math.floor(jittered + rng.uniform()));
    for (let i = 0; i < steps; i++) {
      leapfrog.step(end, 1);
      if (!tally.count(end)) return;
    }
    if (rng.uniform() < tally.weight) current.copyDraw(end);
  }
}
