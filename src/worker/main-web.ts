import { serve } from "./serve";

const answer = serve((reply, transfer) => self.postMessage(reply, { transfer }));
self.addEventListener("message", (event) => answer(event.data));
