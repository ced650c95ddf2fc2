import { dot } from "../../../numeric/vectors";
import type { Rng } from "../../../random/rng";
import { sliceStep } from "../../../samplers/slice-step";
import { multiplyLaplacian, neighbourSum } from "../../../spatial/laplacian";
import type { StmModel, StmState } from "../model";

/** The guide need only be close, so its iteration stops at this error or this many passes. */
const GUIDE_ERROR = 0.002;
const MAX_PASSES = 30;

/** Stronger over-relaxation would slow the mixing of variances more than it helps means. */
const MAX_RELAXATION = 0.8;

/**
 * Moves nu together with its whole field, which lets nu mix when the data say little.
 *
 * With Q = I + phi H and a fixed guide u, write beta = a u + w with u' Q w = 0. Hold sqrt(nu) w,
 * whose prior does not depend on nu, and draw nu with a integrated out; then draw a. The likelihood
 * is quadratic in both. Any guide is valid. One near the field's conditional mean takes up the part
 * of beta that follows the data, which would otherwise pin nu on a large space.
 *
 * Derivation. On V locations the prior is nu^(V / 2) exp(-nu (a^2 u'Q u + w'Q w) / 2), and w has
 * V - 1 dimensions. Changing from w to sqrt(nu) w has the Jacobian nu^(-(V - 1) / 2), which leaves
 * nu^(1 / 2) exp(-nu a^2 u'Q u / 2). Going from nu0 to nu adds s w to beta, s = sqrt(nu0 / nu) - 1.
 * Let a change by t. With the scores r and the information D, the log likelihood changes by
 * x'r - x'D x / 2 for x = s w + t u. So with the gamma prior, the log density of log nu and t is
 *
 *     (shape + 1 / 2) log nu - nu (rate + a^2 u'Q u / 2) + s w'r - s^2 w'D w / 2 + t pull - t^2 P / 2,
 *     where P = nu u'Q u + u'D u and pull = u'r - s w'D u - nu a u'Q u.
 *
 * Thus t is N(pull / P, 1 / P), and integrating it out turns the last two terms into
 * (pull^2 / P - log P) / 2. The guides change only in warm-up.
 */
export class Rescaling {
  /** u of each field. Saved with the chain. */
  readonly guides: Float64Array[];
  /** For each field, the correlation, 0 or below, of one draw's noise with the next. Saved too. */
  readonly relaxation: Float64Array;
  /** d log likelihood / d beta, one field after another. The sweep fills it. */
  readonly scores: Float64Array;
  /** H u, u' u and u' H u. */
  private readonly images: Float64Array[];
  private readonly guideSquares: Float64Array;
  private readonly guideRoughness: Float64Array;

  constructor(
    private readonly model: StmModel,
    private readonly state: StmState,
    private readonly rng: Rng,
  ) {
    const { size, p, fields } = model;
    this.guides = fields.map(() => new Float64Array(size));
    this.images = fields.map(() => new Float64Array(size));
    this.scores = new Float64Array(size * p);
    [this.relaxation, this.guideSquares, this.guideRoughness] = [0, 1, 2].map(
      () => new Float64Array(p),
    );
  }

  /** Sets each guide to its field's conditional mean, by successive over-relaxation. */
  adapt(): void {
    const { size, p, fields, grams, gramStart } = this.model;
    const { beta, tau, nu, phi } = this.state;
    fields.forEach(({ laplacian }, k) => {
      const coupling = nu[k] * phi[k];
      const [pivot, target] = [new Float64Array(size), new Float64Array(size)];
      let tie = 0;
      for (let d = 0; d < size; d++) {
        const information = tau[d] * grams[gramStart[d] + k * p + k];
        pivot[d] = information + nu[k] + coupling * laplacian.diagonal[d];
        target[d] = this.scores[k * size + d] + information * beta[d * p + k];
        tie += (coupling * laplacian.diagonal[d]) / pivot[d] / size;
      }
      // Young's best factor, with the neighbours' mean share of the precision as Jacobi's rate.
      const excess = Math.min(MAX_RELAXATION, 2 / (1 + Math.sqrt(Math.max(0, 1 - tie * tie))) - 1);
      const passes = Math.min(MAX_PASSES, 2 + Math.log(GUIDE_ERROR) / Math.log(excess));
      const guide = this.guides[k].fill(0);
      for (let pass = 0; pass < passes; pass++) {
        for (let d = 0; d < size; d++) {
          const mean = (target[d] + coupling * neighbourSum(laplacian, guide, d)) / pivot[d];
          guide[d] = mean + excess * (mean - guide[d]);
        }
      }
      if (!(dot(guide, guide) > 0)) guide.fill(1);
      this.relaxation[k] = -excess;
    });
    this.refresh();
  }

  /** Recomputes what follows from the guides. */
  refresh(): void {
    this.guides.forEach((guide, k) => {
      multiplyLaplacian(this.model.fields[k].laplacian, guide, this.images[k]);
      this.guideSquares[k] = dot(guide, guide);
      this.guideRoughness[k] = dot(guide, this.images[k]);
    });
  }

  update(k: number): void {
    const { size, p, grams, gramStart, nuPrior } = this.model;
    const { beta, tau, nu, phi } = this.state;
    const { scores, rng } = this;
    const [guide, image] = [this.guides[k], this.images[k]];

    // Sums are taken over v = beta - u, which keeps its digits where beta is large. The log
    // likelihood of a change x is x' r - x' D x / 2, for the scores r and D = tau G[k, k].
    // prettier-ignore
    let vr = 0, ur = 0, vDv = 0, vDu = 0, uDu = 0, vu = 0, vHu = 0;
    for (let d = 0; d < size; d++) {
      const u = guide[d];
      const v = beta[d * p + k] - u;
      const information = tau[d] * grams[gramStart[d] + k * p + k];
      vr += v * scores[k * size + d];
      ur += u * scores[k * size + d];
      vDv += information * v * v;
      vDu += information * v * u;
      uDu += information * u * u;
      vu += v * u;
      vHu += v * image[d];
    }
    const uQu = this.guideSquares[k] + phi[k] * this.guideRoughness[k];
    const along = (vu + phi[k] * vHu) / uQu;
    const move = drawMove(Math.log(nu[k]), nuPrior, rng, {
      a: 1 + along,
      wr: vr - along * ur,
      ur,
      wDw: Math.max(0, vDv - 2 * along * vDu + along * along * uDu),
      wDu: vDu - along * uDu,
      uDu,
      uQu,
    });
    nu[k] = move.nu;
    this.apply(k, move.ofW, move.ofU - move.ofW * along);
  }

  /** Adds `ofV` (beta - u) + `ofU` u to field k, and updates the scores of the fields to come. */
  private apply(k: number, ofV: number, ofU: number): void {
    const { size, p, grams, gramStart } = this.model;
    const { beta, tau } = this.state;
    const { scores } = this;
    const guide = this.guides[k];
    for (let d = 0; d < size; d++) {
      const change = ofV * (beta[d * p + k] - guide[d]) + ofU * guide[d];
      beta[d * p + k] += change;
      const pull = tau[d] * change;
      const row = gramStart[d] + k * p;
      for (let j = k + 1; j < p; j++) scores[j * size + d] -= pull * grams[row + j];
    }
  }
}

/** Draws a new nu, and the multiples of w and u to add to beta. */
function drawMove(
  start: number,
  prior: StmModel["nuPrior"],
  rng: Rng,
  {
    a,
    wr,
    ur,
    wDw,
    wDu,
    uDu,
    uQu,
  }: Record<"a" | `${"w" | "u"}r` | "wDw" | "wDu" | "uDu" | "uQu", number>,
): { nu: number; ofW: number; ofU: number } {
  const at = { nu: 0.5, ofW: 0.5, precision: 0.5, pull: 0.5 };
  const logDensity = (logNu: number): number => {
    const nu = (at.nu = Math.exp(logNu));
    const ofW = (at.ofW = Math.expm1((start - logNu) / 2));
    // The change in a is normal, with this precision and with mean pull / precision.
    const precision = (at.precision = nu * uQu + uDu);
    const pull = (at.pull = ur - ofW * wDu - nu * uQu * a);
    return (
      (prior.shape + 0.5) * logNu -
      nu * (prior.rate + (uQu * a * a) / 2) +
      ofW * (wr - (ofW * wDw) / 2) +
      (pull * (pull / precision) - Math.log(precision)) / 2
    );
  };
  sliceStep(logDensity, start, 2, rng);
  const ofU = at.pull / at.precision + rng.normal() / Math.sqrt(at.precision);
  return { nu: at.nu, ofW: at.ofW, ofU };
}
