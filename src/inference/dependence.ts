import type { NodeData, NodeId } from "../graph/node";
import type { Definition, Parameter } from "../language/definition";

/** Some nodes, and all that they are worked out from. */
export function ancestorsOf(nodes: readonly NodeData[], roots: readonly NodeId[]): Set<NodeId> {
  const reached = new Set(roots);
  for (const id of reached) for (const input of nodes[id].inputs) reached.add(input);
  return reached;
}

/**
 * The imputed parameters on which the rest of the density does not depend. Their own densities integrate
 * to 1, so they say nothing of the others, and can be drawn after the fact.
 */
export function findIdleGaps({ nodes, parameters, terms }: Definition): Set<Parameter> {
  const idle = new Set<Parameter>();
  const gaps = parameters.filter(({ imputed }) => imputed);
  if (gaps.length === 0) return idle;
  const names = new Set(gaps.map(({ name }) => name));
  const needed = new Set(terms.filter(({ name }) => !names.has(name)).map(({ node }) => node));
  const byNode = new Map(gaps.map((gap) => [gap.node, gap]));
  for (const { node, imputed } of parameters) if (!imputed) needed.add(node);
  for (const id of needed)
    for (const input of [...nodes[id].inputs, ...(byNode.get(id)?.law!.inputs ?? [])])
      needed.add(input);
  for (const gap of gaps) if (!needed.has(gap.node)) idle.add(gap);
  return idle;
}

/** Why a parameter's prior is not just its own distribution, if it is not. */
export function whyNotDrawable(
  { nodes, terms }: Definition,
  { node, law }: Parameter,
): string | undefined {
  if (!law) return "it has a flat prior";
  const tilting = terms.find(({ role, node: own, observed, data }) => {
    const root = role === "other" ? own : data ? undefined : observed?.value;
    return root !== undefined && ancestorsOf(nodes, [root]).has(node);
  });
  return tilting && `${tilting.name} changes its prior`;
}
