import { listSome } from "../input/errors";
import type { Target } from "../samplers/kernel";
import { type GraphBuilder, rebuild } from "../graph/graph";
import { inJavaScript } from "../graph/evaluators/javascript";
import { inWebAssembly } from "../graph/evaluators/webassembly";
import type { EvaluatorName } from "../wasm/library";
import { elementName, type NodeId, type Program, type Shape, sizeOf } from "../graph/node";
import { total } from "../graph/total";
import type { Definition, Named } from "./definition";
import { explainLoops } from "./loops/failures";

const MAX_VALUES_SHOWN = 20;
const SINGULAR =
  ", because a covariance is singular, or otherwise not symmetric and positive definite. If it is " +
  "singular everywhere, no start will help: add a variance of noise to its diagonal";

/** How many numbers some named values hold. */
export function countValues(named: readonly { shape: Shape }[]): number {
  return named.reduce((sum, { shape }) => sum + sizeOf(shape), 0);
}

/** A model's programs, each a function of the unconstrained coordinates. */
export interface Compiled {
  /** Its roots are the log density, and then the parameters if they were asked for. */
  density: Program;
  /** Its roots are what a draw records. */
  report: Program;
}

export function compile(
  definition: Definition,
  recorded: readonly Named[],
  withParameters: boolean,
): Compiled {
  const { parameters, terms } = definition;
  const { graph, moved } = rebuild(definition.nodes);
  const nodesOf = (named: readonly Named[]): NodeId[] => named.map(({ node }) => moved[node]);
  const dimension = parameters.reduce((sum, { freeShape }) => sum + sizeOf(freeShape), 0);
  const logJacobians = parameters.map(({ logJacobian }) => moved[logJacobian]);
  const logDensity = total(graph, [...nodesOf(terms), ...logJacobians]);
  return {
    density: graph.program([logDensity, ...(withParameters ? nodesOf(parameters) : [])], dimension),
    report: graph.program(nodesOf(recorded), dimension),
  };
}

/** The flat target whose log density is a program's first root, on `wanted` if that can run it. */
export function programTarget(
  program: Program,
  wanted: EvaluatorName,
): Target & { evaluator: EvaluatorName } {
  const compiled = wanted === "webassembly" ? inWebAssembly(program) : undefined;
  const evaluator = compiled ?? inJavaScript(program, { gradient: true });
  const [{ value, adjoint }] = evaluator.roots;
  return {
    evaluator: compiled ? "webassembly" : "javascript",
    dimension: program.inputSize,
    logDensity(x) {
      evaluator.forward(x);
      return value[0];
    },
    logDensityGradient(x, gradient) {
      evaluator.forward(x);
      adjoint[0] = 1;
      evaluator.backward(gradient);
      return value[0];
    },
  };
}

/** What messages and `gibbs` call each coordinate, and which are not a parameter's own value. */
export function nameCoordinates({ parameters }: Definition): Pick<Target, "names" | "transformed"> {
  const each = <T>(value: (parameter: Definition["parameters"][number], i: number) => T): T[] =>
    parameters.flatMap((parameter) =>
      Array.from({ length: sizeOf(parameter.freeShape) }, (_, i) => value(parameter, i)),
    );
  return {
    names: each(({ name, freeShape }, i) => elementName(name, freeShape, i)),
    transformed: each(({ transformed }) => transformed),
  };
}

/** Words a position for a message: the parameters' values, and any term that has no density there. */
export function describePosition(
  { nodes, parameters, terms }: Definition,
  position: Float64Array,
): string {
  const { graph, moved } = rebuild(nodes);
  const roots = [...parameters, ...terms].map(({ node }) => moved[node]);
  const factors = graph.needs(roots).filter((id) => graph.nodes[id].op === "cholesky");
  const matrices = factors.map((id) => graph.nodes[id].inputs[0]);
  const evaluator = inJavaScript(
    graph.program([...roots, ...factors, ...matrices], position.length),
  );
  evaluator.forward(position);
  const values = parameters.flatMap(({ name, shape }, k) =>
    Array.from(evaluator.roots[k].value, (value, i) => `${elementName(name, shape, i)} = ${value}`),
  );
  const faults = terms.flatMap(({ name, shape }, k) => {
    const { value } = evaluator.roots[parameters.length + k];
    const i = value.findIndex((term) => !Number.isFinite(term));
    return i < 0 ? [] : `${elementName(name, shape, i)} is ${value[i]}`;
  });
  const isFinite = (k: number): boolean =>
    evaluator.roots[roots.length + k].value.every(Number.isFinite);
  const cause = factors.some((_, k) => !isFinite(k) && isFinite(k + factors.length))
    ? SINGULAR
    : explainLoops(nodes);
  const blame = faults.length > 0 ? ` (where the log density of ${listSome(faults)}${cause})` : "";
  return listSome(values, MAX_VALUES_SHOWN) + blame;
}

/**
 * A program of the parameters' own values, one after another, and not of their coordinates. `choose`
 * gives its roots, and is told where each traced node went.
 */
export function fromParameters(
  { nodes, parameters }: Definition,
  choose: (moved: readonly NodeId[], graph: GraphBuilder) => NodeId[],
): Program {
  let size = 0;
  const { graph, moved } = rebuild(nodes, (k, graph) => {
    const { shape } = parameters[k];
    size += sizeOf(shape);
    return graph.input(size - sizeOf(shape), shape);
  });
  return graph.program(choose(moved, graph), size);
}
