import { join, resolve } from "node:path";

/** A file of the public data sets, which are not part of this repository. See docs/architecture.md. */
export function publicData(path) {
  return join(resolve(process.env.ERGODIC_DATA ?? join(__dirname, "../../../shared/data")), path);
}
