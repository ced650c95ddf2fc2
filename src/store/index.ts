export { loadFit, saveFit } from "./saved";
