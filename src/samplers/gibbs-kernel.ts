import { readList } from "../input/arrays";
import { InputError, show } from "../input/errors";
import { type PlacedBlock, placeBlocks } from "./gibbs-blocks";
import { callbackError, type GuardedContext, type GuardedTarget, nameOf } from "./guard-target";
import type { Kernel, KernelState, Stats } from "./kernel";
import type { BlockSettings, ConditionalDraw, Sampler } from "./sampler";

type Build = (sampler: Sampler, context: GuardedContext) => Kernel;

/** Statistics that are 1 for a sweep if they are for any of its blocks. */
const FLAGS = ["divergent", "saturated"];

/** A sweep over blocks of coordinates, in a fixed order. */
export class GibbsKernel implements Kernel {
  private readonly updates: (SampledBlock | ExactBlock)[];
  private readonly sampled: SampledBlock[] = [];
  private readonly facts: Record<string, number> = {};
  /** Where each statistic comes from. Those of single-site blocks are too many to keep. */
  private readonly sources: { name: string; block: SampledBlock; key: string }[] = [];
  private readonly flags: string[];

  constructor(blocks: readonly BlockSettings[], context: GuardedContext, build: Build) {
    const gradient = new Float64Array(context.target.dimension);
    this.updates = placeBlocks(blocks, context.target).map((placed) => {
      if (placed.draw) return new ExactBlock(placed.draw, placed, context);
      const block = new SampledBlock(placed.sampler, placed.indices, context, gradient, build);
      this.sampled.push(block);
      for (const key of placed.singleSite ? [] : Object.keys(block.kernel.stats)) {
        // A block's log density is out of date as soon as the next block moves.
        if (key !== "logDensity") this.sources.push({ name: `${placed.name}.${key}`, block, key });
      }
      return block;
    });
    this.flags = FLAGS.filter((flag) => this.sampled.some(({ kernel }) => flag in kernel.stats));
    this.collectStats();
  }

  get stats(): Stats {
    return this.facts;
  }

  step(): void {
    for (const update of this.updates) update.step();
    this.collectStats();
  }

  /** Nothing is cached from one block's step to the next. */
  refresh(): void {}

  endWarmup(): void {
    for (const { kernel } of this.sampled) kernel.endWarmup();
  }

  save(): KernelState {
    return { blocks: this.sampled.map(({ kernel }) => kernel.save()) };
  }

  restore(state: KernelState): void {
    this.sampled.forEach((block, i) => block.restore((state.blocks as KernelState[])[i]));
  }

  private collectStats(): void {
    const { facts, sampled } = this;
    for (const flag of this.flags) {
      facts[flag] = sampled.some(({ kernel }) => kernel.stats[flag] > 0) ? 1 : 0;
    }
    for (const { name, block, key } of this.sources) facts[name] = block.kernel.stats[key];
  }
}

/** A kernel on the conditional density of some coordinates. */
class SampledBlock {
  readonly kernel: Kernel;
  private readonly whole: Float64Array;
  private readonly part: Float64Array;

  constructor(
    sampler: Sampler,
    private readonly indices: number[],
    context: GuardedContext,
    wholeGradient: Float64Array,
    build: Build,
  ) {
    this.whole = context.position;
    this.part = new Float64Array(indices.length);
    this.take();
    const target = this.conditional(context.target, wholeGradient);
    this.kernel = build(sampler, { ...context, target, position: this.part });
    this.put(this.part);
  }

  step(): void {
    this.take();
    this.kernel.refresh();
    this.kernel.step();
    this.put(this.part);
  }

  restore(state: KernelState): void {
    this.take();
    this.kernel.restore(state);
    this.put(this.part);
  }

  /** Trial points are written into the whole position, so `put` must end every use of the kernel. */
  private conditional(target: GuardedTarget, wholeGradient: Float64Array): GuardedTarget {
    const { indices } = this;
    return {
      dimension: indices.length,
      names: indices.map((index) => nameOf(target, index)),
      transformed: target.transformed && indices.map((index) => target.transformed![index]),
      checkGradient: target.checkGradient,
      gradientCost: target.gradientCost,
      describe: (x) => target.describe(this.put(x)),
      logDensity: (x) => target.logDensity(this.put(x)),
      logDensityGradient:
        target.logDensityGradient &&
        ((x, gradient) => {
          const logDensity = target.logDensityGradient!(this.put(x), wholeGradient.fill(0));
          for (let i = 0; i < indices.length; i++) gradient[i] = wholeGradient[indices[i]];
          return logDensity;
        }),
    };
  }

  private take(): void {
    const { indices, whole, part } = this;
    for (let i = 0; i < indices.length; i++) part[i] = whole[indices[i]];
  }

  private put(values: Float64Array): Float64Array {
    const { indices, whole } = this;
    for (let i = 0; i < indices.length; i++) whole[indices[i]] = values[i];
    return whole;
  }
}

/** A caller's draw from the conditional distribution of some coordinates. */
class ExactBlock {
  private readonly label: string;

  constructor(
    private readonly draw: ConditionalDraw,
    private readonly block: PlacedBlock,
    private readonly context: GuardedContext,
  ) {
    this.label = `${block.name}.draw`;
  }

  step(): void {
    const { target, position, rng } = this.context;
    const { indices } = this.block;
    let drawn;
    try {
      drawn = this.draw(position, rng, indices[0]);
    } catch (cause) {
      throw callbackError(this.label, target.describe(position), cause);
    }
    const values = typeof drawn === "object" ? Array.from(readList(this.label, drawn)) : [drawn];
    if (values.length !== indices.length || !values.every(Number.isFinite)) {
      const wrong = values.length === indices.length && values.filter((x) => !Number.isFinite(x));
      throw new InputError(
        `${this.label} must return ${indices.length} finite number(s), but gave ` +
          `${show(wrong ? wrong[0] : drawn)} at ${target.describe(position)}`,
      );
    }
    for (let i = 0; i < indices.length; i++) position[indices[i]] = values[i];
  }
}
