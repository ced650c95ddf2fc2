import { serveWebWorker } from "./serve";

serveWebWorker();
