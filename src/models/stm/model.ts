import type { Laplacian } from "../../spatial/laplacian";
import type { Spectrum } from "../../spatial/log-determinant";
import type { StmLikelihood } from "./likelihood";
import type { GammaPrior, PhiPrior } from "./options";
import type { Tables } from "./tables/tables";

/** The prior of one coefficient's map: normal, with precision nu (I + phi H). */
export interface Field {
  laplacian: Laplacian;
  /** A fixed value; or, if phi is sampled, what gives log det(I + phi H). */
  phi: number | Spectrum;
}

/** The posterior, as plain data. */
export interface StmModel extends StmLikelihood {
  fields: Field[];
  nuPrior: GammaPrior;
  phiPrior: PhiPrior;
  tables: Tables;
  /** log(y / g), one location after another, for samplers that read the data. */
  logRatios?: Float64Array;
}

/** A point of the posterior, in the sampler's units. */
export interface StmState {
  /** One location after another: coefficient k at location d is `beta[d p + k]`. */
  beta: Float64Array;
  lambda: Float64Array;
  tau: Float64Array;
  nu: Float64Array;
  phi: Float64Array;
}

/** A state whose fixed parameters are set, and whose others are 0. */
export function createState({ size, p, fields, fixedLambda }: StmModel): StmState {
  return {
    beta: new Float64Array(size * p),
    lambda: fixedLambda?.slice() ?? new Float64Array(size),
    tau: new Float64Array(size),
    nu: new Float64Array(p),
    phi: Float64Array.from(fields, ({ phi }) => (typeof phi === "number" ? phi : 0)),
  };
}

/** The coefficients whose phi is sampled. */
export function sampledPhis({ fields }: Pick<StmModel, "fields">): number[] {
  return fields.flatMap(({ phi }, k) => (typeof phi === "number" ? [] : k));
}
