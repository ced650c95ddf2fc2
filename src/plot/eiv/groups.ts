import type { GroupLabel } from "../../models/eiv/types";
import { type Capacity, select, type Selection } from "../select";

/** The places of the groups that the option `groups` asks for. 7 and "7" are one label. */
export function selectGroups(
  wanted: GroupLabel[] | undefined,
  labels: readonly GroupLabel[],
  capacity: Capacity,
): Selection<number> {
  const { chosen, remark } = select(
    "groups",
    wanted,
    labels,
    capacity,
    (a, b) => String(a) === String(b),
  );
  return { chosen: chosen.map((label) => labels.indexOf(label)), remark };
}
