import type { Laplacian } from "../../../spatial/laplacian";
import type { StmModel, StmState } from "../model";

/** The most coefficients of the unrolled conditional, which reads this many precisions. */
export const MAX_UNROLLED = 4;

/** Up to four coefficients with one H, whose neighbour sums share a pass over its row. */
interface Group {
  laplacian: Laplacian;
  /** Where each row of H passes the diagonal. */
  middle: Int32Array;
  /** Always four: the last is repeated to fill the group. */
  columns: Int32Array;
}

/**
 * The prior of beta at one location given its neighbours: independent normals. The terms of
 * nu beta' (I + phi H) beta in beta_d are nu (1 + phi H_dd) beta_d^2 - 2 nu phi beta_d sum omega^2 beta,
 * which give their precisions and means. Visiting locations in order,
 * it also sums each field's beta' beta and beta' H beta at no further cost.
 */
export class NeighbourPrior {
  readonly mean: Float64Array;
  /** Padded with 1 past the last coefficient. */
  readonly precision: Float64Array;
  /** beta' beta of each field, once every location is settled. */
  readonly squares: Float64Array;
  /** beta' H beta of each field, once every location is settled. */
  readonly roughness: Float64Array;

  private readonly p: number;
  private readonly groups: Group[] = [];
  private readonly diagonals: Float64Array[];
  /** The sums of omega^2 beta over the neighbours before and after the location. */
  private readonly before: Float64Array;
  private readonly after: Float64Array;

  constructor(
    { p, fields }: StmModel,
    private readonly state: StmState,
  ) {
    this.p = p;
    this.precision = new Float64Array(Math.max(p, MAX_UNROLLED)).fill(1);
    [this.mean, this.squares, this.roughness, this.before, this.after] = Array.from(
      { length: 5 },
      () => new Float64Array(p),
    );
    this.diagonals = fields.map(({ laplacian }) => laplacian.diagonal);
    for (const laplacian of new Set(fields.map((field) => field.laplacian))) {
      const members = fields.flatMap((field, k) => (field.laplacian === laplacian ? k : []));
      const middle = middlesOf(laplacian);
      for (let first = 0; first < members.length; first += 4) {
        const last = members.length - 1;
        const columns = new Int32Array(4).map((_, i) => members[Math.min(first + i, last)]);
        this.groups.push({ laplacian, middle, columns });
      }
    }
  }

  beginSweep(): void {
    this.squares.fill(0);
    this.roughness.fill(0);
  }

  /** Sets `mean` and `precision` for location d. */
  visit(d: number): void {
    const { p, groups, before, after, mean, precision, diagonals } = this;
    const { nu, phi } = this.state;
    for (let i = 0; i < groups.length; i++) {
      const group = groups[i];
      const { rowStart } = group.laplacian;
      this.sum(group, rowStart[d], group.middle[d], before);
      this.sum(group, group.middle[d], rowStart[d + 1], after);
    }
    for (let k = 0; k < p; k++) {
      const weight = 1 + phi[k] * diagonals[k][d];
      mean[k] = (phi[k] * (before[k] + after[k])) / weight;
      precision[k] = nu[k] * weight;
    }
  }

  /** Counts the new beta of the location last visited. Its earlier neighbours are settled too. */
  settle(d: number): void {
    const { p, before, squares, roughness, diagonals } = this;
    const { beta } = this.state;
    for (let k = 0; k < p; k++) {
      const value = beta[d * p + k];
      squares[k] += value * value;
      roughness[k] += value * (diagonals[k][d] * value - 2 * before[k]);
    }
  }

  /** The four sums are written out to keep them in registers. */
  private sum({ laplacian, columns }: Group, from: number, to: number, out: Float64Array): void {
    const { neighbours, weights } = laplacian;
    const { beta } = this.state;
    const p = this.p;
    // prettier-ignore
    const k0 = columns[0], k1 = columns[1], k2 = columns[2], k3 = columns[3];
    // prettier-ignore
    let s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    for (let at = from; at < to; at++) {
      const weight = weights[at];
      const row = Math.imul(neighbours[at], p);
      s0 += weight * beta[(row + k0) | 0];
      s1 += weight * beta[(row + k1) | 0];
      s2 += weight * beta[(row + k2) | 0];
      s3 += weight * beta[(row + k3) | 0];
    }
    out[k0] = s0;
    out[k1] = s1;
    out[k2] = s2;
    out[k3] = s3;
  }
}

function middlesOf({ size, rowStart, neighbours }: Laplacian): Int32Array {
  return new Int32Array(size).map((_, d) => {
    let at = rowStart[d];
    while (at < rowStart[d + 1] && neighbours[at] < d) at++;
    return at;
  });
}
