import { type ArrayView, readList, readRows, type Vector } from "../input/arrays";
import { InputError, kindOf, show } from "../input/errors";

/** The draws of one scalar: an array for each chain. */
export type Chains = Float64Array[];

/** Chains as a diagnostic takes them: any list of lists of numbers, or a view of chain by draw. */
export type ChainsLike = ArrayLike<Vector> | ArrayView;

/** Draws by name: a scalar's `Chains`, a vector's `Chains[]`, or a further object of them. */
export type DrawTree =
  ChainsLike | readonly DrawTree[] | { readonly [name: string]: DrawTree | undefined };

/** One chain, whose draws need not be finite. May be the caller's own array: never write. */
export function readChain(name: string, value: Vector): Float64Array {
  const list = readList(name, value);
  if (kindOf(list) === "Float64Array") return list as Float64Array;
  const chain = new Float64Array(list.length);
  for (let i = 0; i < chain.length; i++) {
    const draw = list[i];
    if (typeof draw !== "number") {
      const hint = draw && typeof draw === "object" ? `: ${name} takes one chain, not several` : "";
      throw new InputError(`${name}[${i}] must be a number, but is ${show(draw)}${hint}`);
    }
    chain[i] = draw;
  }
  return chain;
}

/** Several chains, of any lengths. They may be the caller's own arrays: never write. */
export function readUnevenChains(name: string, value: ChainsLike): Chains {
  return readRows(name, value).map((chain, i) => {
    if (typeof chain !== "number") return readChain(`${name}[${i}]`, chain);
    throw new InputError(
      `${name}[${i}] must be an array of draws, but is ${chain}: pass a single chain as [chain]`,
    );
  });
}

/** Several chains of one length. They may be the caller's own arrays: never write. */
export function readChains(name: string, value: ChainsLike): Chains {
  const chains = readUnevenChains(name, value);
  const odd = chains.findIndex((chain) => chain.length !== chains[0].length);
  if (odd >= 0) {
    throw new InputError(
      `${name}[${odd}] has ${chains[odd].length} draws, but ${name}[0] has ${chains[0].length}`,
    );
  }
  if (!seemsTransposed(chains)) return chains;
  throw new InputError(
    `${name} has ${chains.length} chains of ${chains[0].length} draws, so it seems to have a row ` +
      "for each draw, as in R. Transpose it: give an array for each chain",
  );
}

/** Read the wrong way round, chains that disagree would pass every diagnostic. */
function seemsTransposed(chains: Chains): boolean {
  if (chains.length < 20 || chains.length <= 2 * chains[0].length) return false;
  // A fit may really have that many. Each of its chains is part of a buffer of that chain's own.
  const [first, second] = chains;
  return first.buffer === second.buffer || first.byteLength === first.buffer.byteLength;
}

/** The draws of all chains in one new array. */
export function pool(chains: Chains): Float64Array {
  const values = new Float64Array(chains.reduce((total, chain) => total + chain.length, 0));
  let filled = 0;
  for (const chain of chains) {
    values.set(chain, filled);
    filled += chain.length;
  }
  return values;
}
