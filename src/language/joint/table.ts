import { DIRICHLET } from "./dirichlet";
import type { JointFamily } from "./joint-family";
import { MIXTURE } from "./mixture";
import { NORMAL_VECTOR } from "./multivariate-normal";

/** Every joint family, by the name of its method of `m`. */
export const JOINT_FAMILIES = {
  multivariateNormal: NORMAL_VECTOR,
  dirichlet: DIRICHLET,
  mixture: MIXTURE,
} satisfies Record<string, JointFamily>;

export type JointFamilyName = keyof typeof JOINT_FAMILIES;
