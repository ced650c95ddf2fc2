import { InputError } from "../../input/errors";
import type { NiftiData } from "../nifti/voxels";

/** Puts each value at its listed vertex of `whole`, and returns that. */
export function placeAtVertices(
  listed: ArrayLike<number>,
  values: NiftiData,
  whole: NiftiData,
): NiftiData {
  const isSet = new Uint8Array(whole.length);
  for (let i = 0; i < listed.length; i++) {
    const vertex = listed[i];
    if (isSet[vertex] === undefined) {
      throw new InputError(
        `The file lists vertex ${vertex}, which is not one of ${whole.length} counted from 0`,
      );
    }
    if (isSet[vertex]++) throw new InputError(`The file lists vertex ${vertex} twice`);
    whole[vertex] = values[i];
  }
  return whole;
}
