import type { Vector } from "../input/arrays";
import type { GroupLabel } from "../models/eiv/types";

/** The options of every plot. */
export interface FigureOptions {
  /** In pixels: 760 by default. The height follows from the contents. */
  width?: number;
  /** A heading, which is also the name that screen readers give the figure. */
  title?: string;
}

/** The options of the plots of any fit's draws. */
export interface DrawsOptions extends FigureOptions {
  /**
   * The scalars to show, named as `summarize` names them. `"beta"` takes `beta[0]`, `beta.age` and
   * the like too. By default the first are shown, and the figure says how many there are.
   */
  parameters?: readonly string[];
}

/** The options of the plots that show posterior intervals. */
export interface IntervalOptions extends FigureOptions {
  /** The share of the posterior in the central interval: 0.95 by default. */
  probability?: number;
}

/** The options of the plots with a panel or a row for each group. */
export interface GroupOptions extends IntervalOptions {
  /** Some of `fit.groups`. By default the first are shown, and the figure says how many there are. */
  groups?: Vector<GroupLabel>;
}

/** The options of the plots that can mark what is significant. */
export interface ThresholdOptions extends FigureOptions {
  /** The level that `pFwe` must not exceed: 0.05 by default, if there is a `pFwe`. False for none. */
  threshold?: number | false;
}

/** The options of the plots of one map. */
export interface MapOptions extends ThresholdOptions {
  /** Corrected p-values for the threshold. A coefficient's maps bring their own. */
  pFwe?: Vector;
  /** Diverging is centred on 0, and is the default if there is a `pFwe` or a negative value. */
  scale?: "diverging" | "sequential";
  /** The values at the ends of the colour bar, which by default take in the whole map. */
  range?: Vector;
  /** What the colour bar measures. */
  label?: string;
}
