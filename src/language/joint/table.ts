import { dirichlet } from "./dirichlet";
import type { JointFamily } from "./joint-family";
import { mixture } from "./mixture";
import { multivariateNormal } from "./multivariate-normal";

/** Every joint family, by the name of its method of `m`. */
export const JOINT_FAMILIES = { multivariateNormal, dirichlet, mixture } satisfies Record<
  string,
  JointFamily
>;

export type JointFamilyName = keyof typeof JOINT_FAMILIES;
