import type { ChainContext, ModelChain } from "../../../run/chain";
import type { KernelState } from "../../../samplers/kernel";
import type { EivModel, ErrorForm } from "../model";
import { Prior } from "../prior";
import { isClear, startingState } from "../start";
import { copyGroups, type EivState, recordState } from "../state";
import { AngleMoves } from "./angle-moves";
import { EndSwap } from "./end-swap";
import type { GroupMoves, SamplerParts } from "./group-moves";
import { HierarchyMoves } from "./hierarchy-moves";
import { KnownMoves } from "./known-moves";
import { RidgeMoves } from "./ridge-moves";
import { SliceMoves } from "./slice-moves";
import { SlopeLaw } from "./slope-law";

/** One sweep in this many is thorough for all groups, in case a fast move has a blind spot. */
const THOROUGH_PERIOD = 32;
/** A group whose fast moves work less often than this gets thorough ones in every sweep. */
const LEAST_SUCCESS = 0.25;
const LEARNING_RATE = 0.03;

interface SavedChain extends KernelState, EivState {
  sweeps: number;
  learning: boolean;
  success: Float64Array;
  widths?: Float64Array;
}

/** The model's own sampler, for one form of the errors. A sweep never looks at the pairs. */
export class TunedChain implements ModelChain {
  readonly stats = {};
  private readonly parts: SamplerParts;
  private readonly moves: GroupMoves;
  private readonly slices: SliceMoves;
  private readonly hierarchy?: HierarchyMoves;
  private readonly endSwap?: EndSwap;
  /** How often each group's fast moves worked, late in warm-up. */
  private readonly success: Float64Array;
  private readonly isUnclear: Uint8Array;
  private readonly isPinned: Uint8Array;
  private sweeps = 0;
  private learning = true;

  constructor(
    private readonly model: EivModel,
    form: ErrorForm,
    { rng, chain }: ChainContext,
  ) {
    const { groups, slopeSdPrior } = model;
    const slopePrior = new Prior(model.slopePrior, false);
    const parts = (this.parts = {
      groups,
      state: startingState(model, form, chain, rng),
      priors: form.scales.map((scale) => new Prior(scale.prior, true)),
      law: new SlopeLaw(slopeSdPrior ? undefined : slopePrior),
      rng,
    });
    this.moves = movesFor(form, parts);
    this.slices = new SliceMoves(parts, form.scales);
    if (slopeSdPrior) {
      const sdPrior = new Prior(slopeSdPrior, true);
      this.hierarchy = new HierarchyMoves(parts, slopePrior, sdPrior, this.moves, this.slices);
      if (form.kind === "independent") this.endSwap = EndSwap.ifNeeded(parts, slopePrior, sdPrior);
    }
    this.success = new Float64Array(groups.length).fill(form.kind === "known" ? 0 : 0.3);
    this.isUnclear = Uint8Array.from(groups, (sums) => Number(!isClear(sums)));
    this.isPinned = new Uint8Array(groups.length);
  }

  step(): void {
    for (let i = this.learning ? 1 : 2; i > 0; i--) this.sweep();
  }

  private sweep(): void {
    const { hierarchy, success, isPinned, learning } = this;
    const { state, law } = this.parts;
    const isThorough = this.sweeps % THOROUGH_PERIOD === 0;
    const isEven = this.sweeps++ % 2 === 0;
    if (hierarchy) {
      law.mean = state.slope;
      law.sd = state.slopeSd;
    }
    for (let g = 0; g < success.length; g++) {
      const thorough = isThorough || this.isUnclear[g] === 1 || success[g] < LEAST_SUCCESS;
      const worked = this.moves.update(g, thorough && isEven);
      if (thorough) this.slices.update(g);
      if (learning) success[g] += LEARNING_RATE * (Number(worked) - success[g]);
      isPinned[g] = Number(thorough && isEven);
    }
    if (!hierarchy) {
      state.slope = state.groupSlope[0];
      return;
    }
    hierarchy.pin(isPinned);
    hierarchy.updateGivenGroups();
    hierarchy.updateWithGroups(learning);
    if (isThorough) hierarchy.flipSigns();
    if (this.endSwap && this.sweeps % this.endSwap.period === 0) this.endSwap.update();
  }

  endWarmup(): void {
    this.learning = false;
  }

  record(row: Float64Array): void {
    recordState(this.model, this.parts.state, this.parts.rng, row);
  }

  save(): SavedChain {
    const { sweeps, learning, success, hierarchy } = this;
    const widths = hierarchy && { widths: hierarchy.widths };
    return structuredClone({ ...this.parts.state, sweeps, learning, success, ...widths });
  }

  restore(kernelState: KernelState): void {
    const saved = kernelState as SavedChain;
    const { state } = this.parts;
    state.slope = saved.slope;
    state.slopeSd = saved.slopeSd;
    copyGroups(saved, state);
    this.sweeps = saved.sweeps;
    this.learning = saved.learning;
    this.success.set(saved.success);
    this.hierarchy?.widths.set(saved.widths!);
  }
}

function movesFor(form: ErrorForm, parts: SamplerParts): GroupMoves {
  if (form.kind === "angle") return new AngleMoves(parts, form.scales[1]);
  return form.kind === "known" ? new KnownMoves(parts) : new RidgeMoves(parts);
}
