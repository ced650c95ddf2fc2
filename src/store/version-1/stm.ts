import { type KernelV1, type ModelMigration, positionOf } from "./types";

export const STM: ModelMigration = {
  fingerprints: ({ fingerprint }) => ({ data: fingerprint }),
  // One that was given as an ndarray was kept only in its inner form.
  options: ({ settings }) =>
    Object.fromEntries(
      ["lambda", "shift", "trace"].flatMap((name) =>
        Array.isArray(settings[name]) ? [[name, settings[name]]] : [],
      ),
    ),
  place: ({ sampler, moments }) => ({
    position: positionOf(sampler as KernelV1, ["beta", "lambda", "tau", "nu", "phi"]),
    summaries: { moments },
  }),
  // A row had each nu, each sampled phi, and then lambda, tau and beta of one location after another.
  draws({ width, gather }, { settings }) {
    const phi = settings.phi as unknown[];
    const p = phi.length;
    const first = p + phi.filter((value) => value === "sample").length;
    const traced = (width - first) / (2 + p);
    const maps = (quantity: number, count: number): Float64Array =>
      gather(
        count * traced,
        (i) => first + (i % traced) * (2 + p) + quantity + Math.floor(i / traced),
      );
    return {
      nu: gather(p, (k) => k),
      phi: gather(first - p, (i) => p + i),
      lambda: maps(0, 1),
      tau: maps(1, 1),
      beta: maps(2, p),
    };
  },
  // What version 1 did not work out is blank.
  results(fit) {
    const blank = (): Float64Array => (fit.shift as Float64Array).map(() => NaN);
    const maps = fit.maps as Record<"beta" | "contrasts", Record<string, object>>;
    const widen = (effects: Record<string, object>): Record<string, object> =>
      Object.fromEntries(
        Object.entries(effects).map(([name, own]) => [
          name,
          { ...own, pFdr: blank(), scale: blank() },
        ]),
      );
    return {
      maps: { ...maps, beta: widen(maps.beta), contrasts: widen(maps.contrasts), joint: {} },
      tested: [],
      quality: [],
      counts: blank(),
    };
  },
};
