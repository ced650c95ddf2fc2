import { InputError } from "../input/errors";
import { solveLowerTransposed } from "../numeric/cholesky";
import { denseFactor, densePays } from "./geometry/dense";
import { DrawWindow, type WindowState } from "./geometry/draw-window";
import { checkStart, type GuardedContext, nameOf } from "./guard-target";
import type { Kernel, KernelState } from "./kernel";
import { type SliceSettings, spread, type Support } from "./options";
import { sliceStep } from "./slice-step";

/** For a normal target, this times the geometric mean of the jumps is close to the best width. */
const WIDTH_PER_JUMP = 5;
const WIDTH_PER_SD = 3.5;
/** A jump of zero narrows the width as this fraction of it would. */
const MIN_JUMP = 1e-6;
const MIN_WIDTH = 1e-300;
/** The step of a finite difference, as a fraction of the width. */
const DIFFERENCE_STEP = 0.01;
/** How much learnt directions must promise before the axes, which suit odd shapes better, are left. */
const MIN_GAIN = 1.3;

interface SliceState extends KernelState {
  adapting: boolean;
  widthUpdates: number;
  widths: Float64Array;
  directions: Float64Array | null;
  window: WindowState;
}

/** A sweep of slice updates: one along each axis, or along each of as many learnt directions. */
export class SliceKernel implements Kernel {
  readonly stats = { evaluations: 0, logDensity: NaN };
  private adapting = true;
  private widthUpdates = 0;
  private widths: Float64Array;
  /** A lower triangular root of the target's covariance, whose columns are the directions. */
  private directions: Float64Array | null = null;
  private readonly window: DrawWindow;
  private readonly trial: Float64Array;
  private line = 0;
  /** At the point last tried; NaN when the position's is not known. */
  private logDensity = NaN;

  constructor(
    private readonly settings: SliceSettings,
    private readonly support: Support,
    private readonly context: GuardedContext,
  ) {
    const { dimension } = context.target;
    this.widths = spread("width", settings.width, dimension);
    this.window = new DrawWindow(dimension, context.warmup);
    this.trial = new Float64Array(dimension);
  }

  step(): void {
    const { position, rng } = this.context;
    const { widths, support } = this;
    if (Number.isNaN(this.logDensity)) this.start();
    this.stats.evaluations = 0;
    const rate = this.adapting ? 1 / Math.sqrt(++this.widthUpdates + 1) : 0;
    for (let i = 0; i < widths.length; i++) {
      this.line = i;
      let jump;
      if (this.directions) {
        const { alongDirection, logDensity } = this;
        jump = sliceStep(alongDirection, 0, widths[i], rng, -Infinity, Infinity, logDensity);
        for (let j = i; j < widths.length; j++) position[j] = this.trial[j];
      } else {
        const [from, lower, upper] = [position[i], support.lower[i], support.upper[i]];
        jump =
          sliceStep(this.alongAxis, from, widths[i], rng, lower, upper, this.logDensity) - from;
      }
      if (rate === 0) continue;
      const ratio = Math.max((WIDTH_PER_JUMP * Math.abs(jump)) / widths[i], MIN_JUMP);
      widths[i] = Math.max(widths[i] * ratio ** rate, MIN_WIDTH);
    }
    this.stats.logDensity = this.logDensity;
    if (this.adapting) this.learnDirections();
  }

  refresh(): void {
    this.logDensity = NaN;
  }

  endWarmup(): void {
    this.adapting = false;
    this.window.clear();
  }

  save(): SliceState {
    const { adapting, widthUpdates, widths, directions } = this;
    return {
      adapting,
      widthUpdates,
      widths: widths.slice(),
      directions: directions && directions.slice(),
      window: this.window.save(),
    };
  }

  restore(state: KernelState): void {
    const { adapting, widthUpdates, widths, directions, window } = state as SliceState;
    this.adapting = adapting;
    this.widthUpdates = widthUpdates;
    this.widths = Float64Array.from(widths);
    this.directions = directions && Float64Array.from(directions);
    this.window.restore(window);
    this.refresh();
  }

  private start(): void {
    const { target, position } = this.context;
    const { lower, upper } = this.support;
    for (let i = 0; i < position.length; i++) {
      if (position[i] >= lower[i] && position[i] <= upper[i]) continue;
      throw new InputError(
        `${nameOf(target, i)} is ${position[i]}, outside slice's limits of ${lower[i]} and ${upper[i]}`,
      );
    }
    checkStart(target, position, this.evaluate(position));
  }

  private evaluate(x: Float64Array): number {
    this.stats.evaluations++;
    return (this.logDensity = this.context.target.logDensity(x));
  }

  private readonly alongAxis = (value: number): number => {
    const { position } = this.context;
    position[this.line] = value;
    return this.evaluate(position);
  };

  private readonly alongDirection = (distance: number): number => {
    const { trial, directions, line } = this;
    const { position } = this.context;
    const { lower, upper } = this.support;
    const size = trial.length;
    for (let i = 0; i < size; i++) {
      const slope = directions ? directions[i * size + line] : i === line ? 1 : 0;
      trial[i] = position[i] + distance * slope;
      if (trial[i] < lower[i] || trial[i] > upper[i]) return -Infinity;
    }
    return this.evaluate(trial);
  };

  /**
   * Draws alone reveal a thin ridge only as fast as the chain crawls along it. Together with the
   * slopes there, which cost two evaluations a direction, they reveal it at once.
   */
  private learnDirections(): void {
    const { window, widths } = this;
    const size = widths.length;
    const learns = this.settings.directions === "auto" && window.willSpan();
    if (learns && window.wantsDraw()) window.add(this.context.position, this.gradient());
    if (!window.tick()) return;
    if (window.spans()) {
      const scale = window.scale(widths.map((width) => width / WIDTH_PER_SD));
      const factor = denseFactor(window, this.directions ?? scale);
      if (factor && densePays(factor, scale, window.count, MIN_GAIN)) {
        this.directions = factor;
        widths.fill(WIDTH_PER_SD);
      } else if (factor && this.directions) {
        this.directions = null;
        for (let i = 0; i < size; i++) widths[i] = WIDTH_PER_SD * scale[i];
      }
    }
    this.widthUpdates = 0;
    window.clear();
  }

  /** By central differences. A slope that reaches outside the support counts as zero. */
  private gradient(): Float64Array {
    const { logDensity, directions, widths } = this;
    const slopes = widths.map((width, i) => {
      this.line = i;
      const step = DIFFERENCE_STEP * width;
      const slope = (this.alongDirection(step) - this.alongDirection(-step)) / (2 * step);
      return Number.isFinite(slope) ? slope : 0;
    });
    this.logDensity = logDensity;
    if (directions) solveLowerTransposed(directions, widths.length, slopes);
    return slopes;
  }
}
