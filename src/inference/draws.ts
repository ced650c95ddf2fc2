import type { Chains } from "../diagnostics/chains";
import { describeShape, type Shape, sizeOf } from "../graph/node";
import { InputError } from "../input/errors";
import { transposeInto } from "../numeric/transpose";
import type { DrawsOfRank, Rank } from "../language/ranks";

/** Draws by name, where the type checker does not know the names. */
export type NamedDraws = Record<string, DrawsOfRank<Rank>>;

/** The draws of values that lie one after another in the columns of a table. */
export function splitColumns(
  values: readonly { shape: Shape }[],
  column: (index: number) => Chains,
): DrawsOfRank<Rank>[] {
  let next = 0;
  const take = (length: number): Chains[] => Array.from({ length }, () => column(next++));
  return values.map(({ shape }) => {
    if (shape.length === 2) return Array.from({ length: shape[0] }, () => take(shape[1]));
    return shape.length === 1 ? take(shape[0]) : column(next++);
  });
}

type Shaped = { name: string; shape: Shape };

function isChains(value: unknown): value is Chains {
  return Array.isArray(value) && ArrayBuffer.isView(value[0]);
}

/** The shape that a fit has for a parameter, if it has one of that name and rank. */
export function shapeOfDraws(draws: NamedDraws, { name, shape }: Shaped): Shape | undefined {
  let part: unknown = Object.hasOwn(draws, name) ? draws[name] : undefined;
  const found: number[] = [];
  while (found.length < shape.length) {
    if (!Array.isArray(part) || isChains(part)) return undefined;
    found.push(part.length);
    if (part.length === 0) return [...found, ...shape.slice(found.length)];
    part = part[0];
  }
  return isChains(part) ? found : undefined;
}

export function absentError({ name, shape }: Shaped): InputError {
  return new InputError(
    `the model has a parameter ${name} that is ${describeShape(shape)}, but the fit has not`,
  );
}

/** The draws of every element of some parameters. */
export function parameterColumns(parameters: readonly Shaped[], draws: NamedDraws): Chains[] {
  return parameters.flatMap((parameter) => {
    const { name, shape } = parameter;
    const columns = [draws[name] as unknown].flat(shape.length);
    if (columns.length === sizeOf(shape) && columns.every(isChains)) return columns;
    throw absentError(parameter);
  });
}

/** How many draws are gathered before they are shared out among the columns: four cache lines of each. */
const BLOCK = 32;

/** Takes draws a row at a time, and keeps them a column at a time. */
export class DrawTable {
  private readonly tables: Float64Array[];
  private readonly block: Float64Array;
  private chain = 0;
  private first = 0;
  private count = 0;

  constructor(
    private readonly width: number,
    private readonly lengths: readonly number[],
  ) {
    this.tables = lengths.map((length) => new Float64Array(width * length));
    this.block = new Float64Array(width * Math.min(BLOCK, Math.max(...lengths)));
  }

  /** Where to write the next draw. They must come in order. */
  row(chain: number, draw: number): Float64Array {
    if (this.count === BLOCK || chain !== this.chain) this.flush();
    if (this.count === 0) [this.chain, this.first] = [chain, draw];
    return this.block.subarray(this.count * this.width, ++this.count * this.width);
  }

  column(j: number): Chains {
    this.flush();
    const { tables, lengths } = this;
    return tables.map((table, c) => table.subarray(j * lengths[c], (j + 1) * lengths[c]));
  }

  private flush(): void {
    const { block, width, count } = this;
    if (count === 0) return;
    const [table, length] = [this.tables[this.chain], this.lengths[this.chain]];
    transposeInto(block, count, width, table.subarray(this.first), length);
    this.count = 0;
  }
}
