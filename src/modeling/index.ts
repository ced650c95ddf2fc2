export { sample, type SampleOptions } from "./sample";
