import type { Chains } from "../diagnostics/chains";
import type { ArrayView, Vector } from "../input/arrays";
import { checkFit } from "../run/check-fit";
import { type Run, withRun } from "../run/run";
import type { FitBase, RunOptions } from "../run/types";
import { checkTarget } from "../samplers/guard-target";
import type { Target } from "../samplers/kernel";
import { defaultSampler, nuts, readSampler, type Sampler, slice } from "../samplers/sampler";
import { checkEdges } from "./check-edges";
import { compile, countValues } from "../language/compile";
import type { Density } from "../language/define-density";
import type { Model } from "../language/define-model";
import { type NamedDraws, splitColumns } from "./draws";
import { estimateSeconds } from "../graph/machine";
import type { Definition } from "../language/definition";
import { type NamedStart, readFlatStarts, readNamedStarts } from "./starts";
import { MODEL_TASK, TARGET_TASK } from "./tasks";

/** Gradients in an iteration, and the sampler's own time for each coordinate of each: rough guesses. */
const LEAPFROGS = 12;
const SECONDS_A_COORDINATE = 3e-8;

/** The options of {@link sample}. */
export interface SampleOptions<Start = Vector> extends RunOptions {
  /** `nuts()` where there is a gradient, and `slice()` where there is none. */
  sampler?: Sampler;
  /** One start for all chains, or one for each. Random by default. */
  init?: Start | readonly Start[] | (Start extends Vector ? ArrayView : never);
}

/** What {@link sample} returns. */
export interface Fit<Draws> extends FitBase {
  draws: Draws;
}

/** What {@link sample} returns for a model. */
export interface ModelFit<Draws = NamedDraws> extends Fit<Draws> {
  /** Every parameter by the name that it was declared with, whether or not `draws` has it too. */
  parameters: NamedDraws;
}

/**
 * Draws from a model, a density or a flat target, and warns if the draws cannot be trusted.
 *
 * @example
 * const fit = await sample({ dimension: 2, logDensity: ([a, b]) => -(a * a + b * b) / 2 }, { seed: 1 });
 * fit.draws.x[0]; // one array for each chain
 */
export function sample<Draws>(
  model: Model<Draws>,
  options?: SampleOptions<NamedStart>,
): Promise<ModelFit<Draws>>;
export function sample<Draws>(
  density: Density<Draws>,
  options?: SampleOptions<NamedStart>,
): Promise<Fit<Draws>>;
export function sample(target: Target, options?: SampleOptions): Promise<Fit<{ x: Chains[] }>>;
export function sample(
  subject: Model | Density | Target,
  options: AnyOptions = {},
): Promise<Fit<unknown>> {
  return withRun({ name: "sample", optionNames: ["sampler", "init"] }, options, (run) =>
    isDefined(subject) ? sampleDefined(subject, run) : sampleTarget(subject, run),
  );
}

type AnyOptions = RunOptions & { sampler?: Sampler; init?: unknown };

function isDefined(subject: Model | Density | Target): subject is Model | Density {
  const { kind, definition } = (subject ?? {}) as Partial<Model | Density>;
  return (kind === "model" || kind === "density") && definition !== undefined;
}

async function sampleTarget(target: Target, run: Run<AnyOptions>): Promise<Fit<{ x: Chains[] }>> {
  const { dimension } = checkTarget("target", target);
  const { init, sampler: given = defaultSampler(target) } = run.options;
  const sampler = readSampler("sampler", given);
  const { column, base } = await run.chains({
    task: TARGET_TASK,
    model: { target, sampler, starts: readFlatStarts(init, dimension, run.settings.chainNumbers) },
    width: dimension,
    // A function cannot be hashed. A resumed chain compares its log density instead.
    fingerprint: `a target of dimension ${dimension}`,
    settings: { sampler },
    secondsPerIteration: 0,
  });
  const draws = { x: Array.from({ length: dimension }, (_, i) => column(i)) };
  for (const warning of checkFit({ draws, stats: base.stats })) run.warn(warning);
  return { draws, ...base };
}

async function sampleDefined(
  subject: Model | Density,
  run: Run<AnyOptions>,
): Promise<Fit<NamedDraws> | ModelFit> {
  const { definition } = subject;
  const { parameters, outputs, fingerprints } = definition;
  const functions = subject.kind === "density" ? subject.functions : undefined;
  const { init, sampler: given = functions && !functions.gradient ? slice() : nuts() } =
    run.options;
  const sampler = readSampler("sampler", given);
  const starts = readNamedStarts(init, definition, run.settings.chainNumbers);
  // An output that is a parameter, or another output, shares its columns.
  const recorded = [
    ...new Map([...parameters, ...outputs].map((named) => [named.node, named])).values(),
  ];
  const compiled = compile(definition, recorded, functions !== undefined);
  const { inputSize } = compiled.density;
  const { column, base } = await run.chains({
    task: MODEL_TASK,
    model: { ...compiled, definition, functions, sampler, starts },
    width: countValues(recorded),
    fingerprint: fingerprints.data + fingerprints.declarations,
    settings: { sampler },
    secondsPerIteration:
      LEAPFROGS * (estimateSeconds(compiled.density) + SECONDS_A_COORDINATE * inputSize),
  });

  const byNode = new Map(
    splitColumns(recorded, column).map((draws, k) => [recorded[k].node, draws]),
  );
  const collect = (named: readonly { name: string; node: number }[]): NamedDraws =>
    Object.fromEntries(named.map(({ name, node }) => [name, byNode.get(node)!]));
  const draws = collect(outputs);
  // A parameter that mixes badly spoils the fit, whether or not it is an output.
  const shown = new Set(outputs.map(({ node }) => node));
  const hidden = parameters
    .filter(({ node }) => !shown.has(node))
    .map(({ name, node }) => ({
      name: Object.hasOwn(draws, name) ? `the parameter ${name}` : name,
      node,
    }));
  const checked = {
    draws: collect([...outputs, ...hidden]),
    stats: base.stats,
    mayBeFixed: isDerived(definition),
  };
  for (const warning of checkFit(checked)) run.warn(warning);
  if (!functions) return { draws, parameters: collect(parameters), ...base };
  for (const warning of checkEdges(definition, column)) run.warn(warning);
  return { draws, ...base };
}

/** Tells whether an element, such as "theta[2]", is of an output that is not a parameter. */
function isDerived({ nodes, outputs }: Definition): (element: string) => boolean {
  const derived = new Set(
    outputs.filter(({ node }) => nodes[node].op !== "parameter").map(({ name }) => name),
  );
  return (element) => derived.has(element) || derived.has(element.replace(/(\[\d+\]){1,2}$/, ""));
}
