import type { Rng } from "./rng";

/** For the streams that have one, a quicker way to many normal numbers than one by one. */
export const NORMAL_FILLERS = /* @__PURE__ */ new WeakMap<Rng, (out: Float64Array) => void>();

/** Fewer numbers than this are not worth a filler's start. */
const MANY = 16;

/** Fills `out` with standard normal numbers. */
export function fillNormal(rng: Rng, out: Float64Array): void {
  const filler = out.length >= MANY && NORMAL_FILLERS.get(rng);
  if (filler) filler(out);
  else for (let i = 0; i < out.length; i++) out[i] = rng.normal();
}
