import { fromDescription, readDescription } from "../../distributions/from-description";
import type { DistributionDescription } from "../../distributions/distribution";
import { InputError, show } from "../../input/errors";
import {
  aBoolean,
  aNumber,
  anObject,
  oneOf,
  type OptionTable,
  pickOptions,
  readOptions,
  type Settings,
} from "../../input/options";
import type { EivErrors, EivModelOptions, EivPriors } from "./types";

const PRIORS = {
  slope: { check: readDescription },
  slopeSd: { check: readSdPrior },
  sigmaTrue: { check: readSdPrior },
  sigmaX: { check: readSdPrior },
  sigmaY: { check: readSdPrior },
  noise: { check: readSdPrior },
} satisfies OptionTable<EivPriors>;

const isDefault = ({ preset }: EivModelOptions): boolean => preset !== "paper";

export const MODEL_OPTIONS = {
  preset: { check: /* @__PURE__ */ oneOf("default", "paper"), default: "default" },
  intercept: { check: aBoolean, defaultFrom: isDefault },
  robust: { check: aBoolean, defaultFrom: isDefault },
  errors: {
    check: readErrors,
    defaultFrom: (options) => (isDefault(options) ? "unknown" : "independent"),
  },
  priors: { check: /* @__PURE__ */ anObject(PRIORS), default: {} },
  transform: { check: /* @__PURE__ */ oneOf("none", "log"), default: "none" },
} satisfies OptionTable<EivModelOptions>;

/** The model's options, checked and with defaults filled in. `priors` has only the caller's. */
export type EivSettings = Settings<typeof MODEL_OPTIONS>;

export function readSettings(options: EivModelOptions): EivSettings {
  const settings = pickOptions(options, MODEL_OPTIONS);
  checkPriorsApply(settings);
  return settings;
}

/** The ways in which a model holds its errors. */
export function kindOf(errors: EivErrors): "unknown" | "independent" | "ratio" | "known" {
  if (typeof errors === "string") return errors;
  return "ratio" in errors ? "ratio" : "known";
}

function readErrors(name: string, errors: EivErrors): EivErrors {
  if (errors === "unknown" || errors === "independent") return errors;
  if (typeof errors !== "object" || errors === null) {
    throw new InputError(
      `${name} must be "unknown", "independent", { ratio } or { x, y }, but is ${show(errors)}`,
    );
  }
  const sd = { check: aNumber({ min: 0 }) };
  const table = { ratio: { check: aNumber({ above: 0 }) }, x: sd, y: sd };
  const { ratio, x, y } = readOptions(name, errors, table, `${name}.`);
  if (ratio !== undefined) {
    if ((x ?? y) !== undefined) throw new InputError("errors takes a ratio or x and y, not both");
    return { ratio };
  }
  if (x === 0 && y === 0) throw new InputError("errors.x and errors.y cannot both be 0");
  return { x: sd.check("errors.x", x!), y: sd.check("errors.y", y!) };
}

function readSdPrior(name: string, value: DistributionDescription): DistributionDescription {
  const description = readDescription(name, value);
  if (fromDescription(description).sf(0) > 0) return description;
  throw new InputError(`${name} is for a standard deviation, but has no mass above 0`);
}

const ERROR_PRIORS = {
  unknown: ["noise"],
  independent: ["sigmaX", "sigmaY"],
  ratio: ["sigmaX", "sigmaY"],
  known: [],
};

function checkPriorsApply({ priors, errors }: EivSettings): void {
  const allowed = ["slope", "slopeSd", "sigmaTrue", ...ERROR_PRIORS[kindOf(errors)]];
  const misplaced = Object.keys(priors).find((name) => !allowed.includes(name));
  if (misplaced) {
    throw new InputError(
      `priors.${misplaced} has no place with errors: ${JSON.stringify(errors)}, which takes priors ` +
        `for ${allowed.join(", ")}. errors: "independent" takes sigmaX and sigmaY`,
    );
  }
  if (kindOf(errors) === "ratio" && priors.sigmaX && priors.sigmaY) {
    throw new InputError(
      "with errors.ratio, sigmaY follows from sigmaX: give priors.sigmaX or priors.sigmaY, not both",
    );
  }
}
