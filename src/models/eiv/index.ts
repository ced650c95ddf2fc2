export { fitEiv } from "./fit";
export { type EivDesign, type EivSimulation, simulateEiv } from "./simulate";
export type * from "./types";
