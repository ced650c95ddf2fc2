import type { FamilyName } from "../distributions/table";
import type { NodeId, Shape } from "../graph/node";
import type { GraphNode } from "../graph/operations/table";
import type { SupportName } from "../supports/table";
import type { Fingerprints } from "./transcript";

/** A value with a name. */
export interface Named {
  name: string;
  node: NodeId;
  shape: Shape;
}

/** How to draw a variable. */
export interface Law {
  family: string;
  /** The family's arguments in order; for a truncated family, followed by the two limits. */
  inputs: NodeId[];
  truncated?: boolean;
  ordered?: boolean;
  /** The families of a mixture, whose inputs are each one's weight and then its arguments. */
  components?: FamilyName[];
}

export interface Parameter extends Named {
  support: SupportName;
  /** Nodes for the limits, which may be infinite. */
  lower: NodeId;
  upper: NodeId;
  /** The shape of its coordinates on the unconstrained scale. */
  freeShape: Shape;
  /** Whether those differ from its values. */
  transformed: boolean;
  logJacobian: NodeId;
  law?: Law;
}

/** One part of the log density. Its node has an element for each independent piece. */
export interface Term extends Named {
  role: "prior" | "likelihood" | "other";
  /** For what can be drawn again: its shape, its distribution, and its values if they are data. */
  observed?: { shape: Shape; law: Law; data?: Float64Array };
}

/** What tracing a model gives, as plain data. */
export interface Definition {
  nodes: GraphNode[];
  parameters: Parameter[];
  terms: Term[];
  outputs: Named[];
  fingerprints: Fingerprints;
}
