// A user's page, with no settings.
import { fitEiv, simulateEiv } from "ergodic";
import { readTable } from "ergodic/io";
import { plotTraces } from "ergodic/plot";

const { data } = simulateEiv({ groups: 3, pairs: 30, slope: 2, seed: 1 });
const [seed] = readTable("seed\n1\n").numbers("seed");
// Workers that were asked for and cannot start are an error.
const fit = await fitEiv(data, { seed, workers: 2 });
document.body.innerHTML = await plotTraces({ slope: fit.draws.slope });
