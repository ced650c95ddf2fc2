import type { Design } from "./design";

/** The groups that one covariate divides the subjects into. */
export interface SubjectGroups {
  name: string;
  labels: string[];
  /** The rows of the design in each. */
  rows: number[][];
}

/** For each covariate its groups, if it is a factor or takes two values. */
export function groupsOf({ source, rows, coding }: Design): (SubjectGroups | undefined)[] {
  return source.columns.map(({ name, values }, i) => {
    const members = new Map<string, number[]>();
    rows.forEach((row, subject) => {
      const label = String(values[row]);
      if (members.has(label)) members.get(label)!.push(subject);
      else members.set(label, [subject]);
    });
    if (!coding.variables[i].levels && members.size > 2) return undefined;
    return { name, labels: [...members.keys()], rows: [...members.values()] };
  });
}
