import { fromDescription, readDescription } from "../../distributions/from-description";
import { checkBoolean, checkChoice, checkKeys, checkNumber } from "../../input/check";
import { InputError, show } from "../../input/errors";
import type { EivErrors, EivModelOptions, EivPriors } from "./types";

export const MODEL_OPTIONS: readonly (keyof EivModelOptions)[] = [
  "preset",
  "intercept",
  "robust",
  "errors",
  "priors",
  "transform",
];

/** The model's options, checked and with defaults filled in. `priors` has only the caller's. */
export type EivSettings = Required<EivModelOptions>;

export function readSettings(options: EivModelOptions): EivSettings {
  const { preset = "default", transform = "none", priors = {} } = options;
  const isPaper = checkChoice("preset", preset, ["default", "paper"]) === "paper";
  const { intercept = !isPaper, robust = !isPaper } = options;
  const { errors: given = isPaper ? "independent" : "unknown" } = options;
  const errors = readErrors(given);
  return {
    preset,
    intercept: checkBoolean("intercept", intercept),
    robust: checkBoolean("robust", robust),
    errors,
    priors: readPriors(priors, errors),
    transform: checkChoice("transform", transform, ["none", "log"]),
  };
}

/** The ways in which a model holds its errors. */
export function kindOf(errors: EivErrors): "unknown" | "independent" | "ratio" | "known" {
  if (typeof errors === "string") return errors;
  return "ratio" in errors ? "ratio" : "known";
}

function readErrors(errors: EivErrors): EivErrors {
  if (errors === "unknown" || errors === "independent") return errors;
  if (typeof errors !== "object") {
    throw new InputError(
      `errors must be "unknown", "independent", { ratio } or { x, y }, but is ${show(errors)}`,
    );
  }
  checkKeys("errors", errors, ["ratio", "x", "y"]);
  const { ratio, x, y } = errors as Partial<Record<string, number>>;
  if (ratio !== undefined) {
    if ((x ?? y) !== undefined) throw new InputError("errors takes a ratio or x and y, not both");
    return { ratio: checkNumber("errors.ratio", ratio, { above: 0 }) };
  }
  const known = {
    x: checkNumber("errors.x", x, { min: 0 }),
    y: checkNumber("errors.y", y, { min: 0 }),
  };
  if (x === 0 && y === 0) throw new InputError("errors.x and errors.y cannot both be 0");
  return known;
}

const ERROR_PRIORS = {
  unknown: ["noise"],
  independent: ["sigmaX", "sigmaY"],
  ratio: ["sigmaX", "sigmaY"],
  known: [],
};

function readPriors(given: EivPriors, errors: EivErrors): EivPriors {
  const shared = ["slope", "slopeSd", "sigmaTrue"];
  checkKeys("priors", given, [...shared, "sigmaX", "sigmaY", "noise"]);
  const allowed = [...shared, ...ERROR_PRIORS[kindOf(errors)]];
  const priors: EivPriors = {};
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    if (!allowed.includes(name)) {
      throw new InputError(
        `priors.${name} has no place with errors: ${JSON.stringify(errors)}, which takes priors ` +
          `for ${allowed.join(", ")}. errors: "independent" takes sigmaX and sigmaY`,
      );
    }
    const description = readDescription(`priors.${name}`, value);
    if (name !== "slope" && !(fromDescription(description).sf(0) > 0)) {
      throw new InputError(`priors.${name} is for a standard deviation, but has no mass above 0`);
    }
    priors[name as keyof EivPriors] = description;
  }
  if (kindOf(errors) === "ratio" && priors.sigmaX && priors.sigmaY) {
    throw new InputError(
      "with errors.ratio, sigmaY follows from sigmaX: give priors.sigmaX or priors.sigmaY, not both",
    );
  }
  return priors;
}
