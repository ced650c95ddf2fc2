import { solveLowerTransposed } from "../../numeric/cholesky";
import type { KernelContext, KernelState } from "../kernel";
import type { SliceSettings } from "../options";
import type { SliceKernel } from "../slice-kernel";
import type { Adaptation } from "./adaptive-kernel";
import { denseFactor, densePays } from "./dense";
import { DrawWindow, type WindowState } from "./draw-window";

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

interface SliceAdaptationState extends KernelState {
  widthUpdates: number;
  window: WindowState;
}

/**
 * Learns a slice kernel's widths from its jumps. Where that pays, it also learns a root of the
 * target's covariance, along whose columns a normal target has no correlations.
 */
export class SliceAdaptation implements Adaptation<SliceAdaptationState> {
  private readonly window: DrawWindow;
  private widthUpdates = 0;

  constructor(
    private readonly kernel: SliceKernel,
    private readonly settings: SliceSettings,
    private readonly context: KernelContext,
  ) {
    this.window = new DrawWindow(context.target.dimension, context.warmup);
  }

  step(): void {
    const { window } = this;
    this.kernel.step();
    this.nudgeWidths();
    // Draws alone reveal a thin ridge only as fast as the chain crawls along it. Together with the
    // slopes there, which cost two evaluations a direction, they reveal it at once.
    const learns = this.settings.directions === "auto" && window.willSpan();
    if (learns && window.wantsDraw()) window.add(this.context.position, this.gradient());
    if (!window.tick()) return;
    if (window.spans()) this.learnDirections();
    this.widthUpdates = 0;
    window.clear();
  }

  finish(): void {
    this.window.clear();
  }

  save(): SliceAdaptationState {
    return { widthUpdates: this.widthUpdates, window: this.window.save() };
  }

  restore({ widthUpdates, window }: SliceAdaptationState): void {
    this.widthUpdates = widthUpdates;
    this.window.restore(window);
  }

  /** Moves each width's logarithm toward the one that its jump suggests, by less each time. */
  private nudgeWidths(): void {
    const { jumps } = this.kernel;
    const { widths } = this.kernel.tuning;
    const rate = 1 / Math.sqrt(++this.widthUpdates + 1);
    for (let i = 0; i < widths.length; i++) {
      const ratio = Math.max((WIDTH_PER_JUMP * Math.abs(jumps[i])) / widths[i], MIN_JUMP);
      widths[i] = Math.max(widths[i] * ratio ** rate, MIN_WIDTH);
    }
  }

  private learnDirections(): void {
    const { kernel, window } = this;
    const { widths, directions } = kernel.tuning;
    const scale = window.scale(widths.map((width) => width / WIDTH_PER_SD));
    const factor = denseFactor(window, directions ?? scale);
    if (factor && densePays(factor, scale, window.count, MIN_GAIN)) {
      kernel.tuning = { widths: widths.map(() => WIDTH_PER_SD), directions: factor };
    } else if (factor && directions) {
      kernel.tuning = { widths: scale.map((sd) => WIDTH_PER_SD * sd), directions: null };
    }
  }

  /** By central differences. A slope that reaches outside the support counts as zero. */
  private gradient(): Float64Array {
    const { kernel } = this;
    const { widths, directions } = kernel.tuning;
    const slopes = widths.map((width, i) => {
      const step = DIFFERENCE_STEP * width;
      const slope = (kernel.lookAlong(i, step) - kernel.lookAlong(i, -step)) / (2 * step);
      return Number.isFinite(slope) ? slope : 0;
    });
    if (directions) solveLowerTransposed(directions, widths.length, slopes);
    return slopes;
  }
}
