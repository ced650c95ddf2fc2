export { type Cluster, type ClusterOptions, findClusters } from "./find-clusters";
export type { PValueName, TestedMaps } from "./significance";
export type { Connectivity } from "./touching";
