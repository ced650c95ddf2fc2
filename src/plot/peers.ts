import type * as Plot from "@observablehq/plot";

/** What drawing needs from outside: Observable Plot, and a document for it to build on. */
export interface Peers {
  Plot: typeof Plot;
  document: Document;
}

/** Awaits the import of an optional peer, and says how to install it if that fails. */
export async function importPeer<Module>(name: string, module: Promise<Module>): Promise<Module> {
  try {
    return await module;
  } catch (cause) {
    const message = `ergodic/plot could not load ${name}. Run: npm install @observablehq/plot linkedom`;
    throw new Error(message, { cause });
  }
}
