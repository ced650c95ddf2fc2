import { InputError } from "../../input/errors";
import { denseFactor, densePays } from "../geometry/dense";
import { DrawWindow, type WindowState } from "../geometry/draw-window";
import { lowRankShape, searchedDimension } from "../geometry/low-rank";
import type { KernelState } from "../kernel";
import type { HamiltonianSettings } from "../options";
import type { PhasePoint } from "./leapfrog";
import type { Shape } from "./metric";
import type { HamiltonianStats } from "./trajectory";

const MAX_DENSE_DIMENSIONS = 1000;
/** The share of the work of sampling that may go into looking for correlations. */
const SEARCH_SHARE = 0.25;
/** The first scales are within this factor of 1. */
const MAX_FIRST_SCALE = 1e20;

export interface LearnerState extends KernelState {
  shape: Shape;
  budget: number;
  window: WindowState;
}

/**
 * Learns a metric from the draws and gradients of each window of warm-up. Costs are counted in
 * multiplications, never in time, so that a seed always gives the same draws.
 */
export class MetricLearner {
  shape: Shape;
  readonly window: DrawWindow;
  /** The work that a search for correlations may now take. */
  private budget = 0;
  /** A guess at the work of a leapfrog step under a diagonal metric, the gradient included. */
  private readonly stepCost: number;

  constructor(
    private readonly kind: HamiltonianSettings["metric"],
    private readonly dimension: number,
    warmup: number,
  ) {
    if (kind === "dense" && dimension > MAX_DENSE_DIMENSIONS) {
      throw new InputError(
        `metric "dense" takes at most ${MAX_DENSE_DIMENSIONS} dimensions, but the target has ` +
          `${dimension}; the default metric finds the strongest correlations in any number`,
      );
    }
    this.shape = { scale: new Float64Array(dimension).fill(1) };
    this.window = new DrawWindow(
      dimension,
      warmup,
      kind === "dense" ? 4 * dimension + 32 : undefined,
    );
    this.stepCost = 500 + 50 * dimension;
  }

  /** A first guess from one gradient: a normal's is about 1 / variance, a unit away from its mean. */
  start({ gradient }: PhasePoint): void {
    if (this.kind === "unit" || !this.window.isOpen) return;
    const scale = gradient.map((slope) =>
      slope === 0 ? 1 : Math.min(Math.abs(slope) ** -0.5, MAX_FIRST_SCALE),
    );
    this.shape = { scale };
  }

  /** Takes in a draw. Returns true if it ends a window, and so gives a new `shape`. */
  observe({ position, gradient }: PhasePoint, { leapfrogs, divergent }: HamiltonianStats): boolean {
    const { window } = this;
    this.budget += SEARCH_SHARE * leapfrogs * this.stepCost;
    if (window.wantsDraw()) {
      window.add(position, gradient);
      window.collisions += divergent;
    }
    if (!window.tick()) return false;
    if (window.count > 1 && this.kind !== "unit") this.shape = this.nextShape();
    window.clear();
    return true;
  }

  save(): LearnerState {
    const { shape, budget, window } = this;
    return { shape: structuredClone(shape), budget, window: window.save() };
  }

  restore({ shape, budget, window }: LearnerState): void {
    this.shape = structuredClone(shape);
    this.budget = budget;
    this.window.restore(window);
  }

  private nextShape(): Shape {
    const { window, dimension, shape, kind, stepCost } = this;
    const { count } = window;
    const scale = window.scale(shape.scale);
    if (kind === "diagonal") return { scale };
    const forced = kind === "dense";
    const denseCost = 3 * count * dimension ** 2 + 25 * dimension ** 3;
    if (window.spans() && (forced || shape.factor || this.afford(denseCost))) {
      const factor = denseFactor(window, shape.factor ?? scale);
      const leastGain = 1 + dimension ** 2 / stepCost;
      if (factor && (forced || densePays(factor, scale, count, leastGain)))
        return { scale, factor };
      // A few axes are worth a search only if they would be much cheaper than the whole matrix.
      if (leastGain < 1.5) return { scale };
    } else if (shape.factor) return shape;
    const searched = searchedDimension(window);
    const lowRankCost = 2 * count * dimension * searched + 25 * searched ** 3;
    if (searched >= 4 && (forced || shape.axes || this.afford(lowRankCost))) {
      return lowRankShape(window, scale, (4 * dimension) / stepCost) ?? { scale };
    }
    return { scale };
  }

  private afford(cost: number): boolean {
    if (cost > this.budget) return false;
    this.budget -= cost;
    return true;
  }
}
