import { type ArrayView, isArrayView, readRows } from "../input/arrays";
import { checkObject, isList } from "../input/check";
import { hasStrides, InputError, show } from "../input/errors";
import { WENT_THROUGH_JSON } from "../input/results";
import { type Chains, type ChainsLike, type DrawTree, readChains } from "./chains";

/** One scalar's draws, under its full name. */
export interface NamedChains {
  name: string;
  chains: Chains;
}

/** Deeper than any model's parameters nest: an object this deep contains itself. */
const DEEPEST = 32;

/** What to make of each part of a tree of draws, given what was made of its own parts. */
interface Visitor<Result> {
  scalar(scalar: NamedChains): Result;
  list(items: Result[]): Result;
  object(entries: [key: string, item: Result][]): Result;
}

/** Every scalar in a tree of draws, named as in `beta.age[3]`. A tree without names is `x`. */
export function listScalars(argument: string, tree: DrawTree): NamedChains[] {
  const scalars: NamedChains[] = [];
  mapScalars(argument, tree, {
    scalar: (scalar) => void scalars.push(scalar),
    list() {},
    object() {},
  } as Visitor<void>);
  return scalars;
}

/** Goes through a tree of draws, from its scalars up. */
export function mapScalars<Result>(
  argument: string,
  tree: DrawTree,
  visitor: Visitor<Result>,
): Result {
  if (["seed", "draws", "checkpoint"].every((key) => Object.hasOwn(tree ?? {}, key))) {
    throw new InputError(`${argument} is a whole fit: pass fit.draws`);
  }
  const visit = (node: unknown, path: string, depth: number): Result => {
    if (depth > DEEPEST) throw new InputError(`${argument}${path} nests without end`);
    if (!isSequence(node)) {
      if (node === undefined && depth > 0) return visitor.object([]);
      if (hasStrides(Object(node)) && typeof (node as ArrayView).offset === "number")
        throw new InputError(`${argument}${path} is ${show(node)}`);
      checkObject(argument + path, node, "chains of draws, or an object of them");
      if (typeof (node as ArrayLike<unknown>)[0] === "number") {
        throw new InputError(`${argument}${path} ${WENT_THROUGH_JSON}`);
      }
      const entries = Object.entries(node).filter(([, child]) => child !== undefined);
      return visitor.object(
        entries.map(([key, child]) => [key, visit(child, `${path}.${key}`, depth + 1)]),
      );
    }
    if (holdsChains(node)) {
      const name = path.startsWith(".") ? path.slice(1) : `x${path}`;
      return visitor.scalar({ name, chains: readChains(argument + path, node as ChainsLike) });
    }
    const children = readRows(argument + path, node as ChainsLike);
    return visitor.list(children.map((child, i) => visit(child, `${path}[${i}]`, depth + 1)));
  };
  return visit(tree, "", 0);
}

type Sequence = ArrayLike<unknown> | ArrayView;

/** Parameters may be called `shape` and `stride`, but only a view has a number as its `offset`. */
function isView(node: unknown): node is ArrayView {
  return isArrayView(node) && typeof node.offset === "number";
}

function isSequence(node: unknown): node is Sequence {
  return isList(node) || isView(node);
}

/** Whether numbers lie at most two levels down. One level is an error that `readChains` words. */
function holdsChains(node: Sequence): boolean {
  if (isView(node)) return node.shape.length <= 2;
  const first = node[0];
  if (isView(first)) return first.shape.length === 1;
  if (isList(first)) return first.length === 0 || typeof first[0] !== "object";
  return typeof first === "number" || typeof (first as ArrayLike<unknown>)?.length === "number";
}
