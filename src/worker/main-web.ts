import { serve } from "./serve";

const answer = serve((reply) => self.postMessage(reply));
self.addEventListener("message", (event) => answer(event.data));
