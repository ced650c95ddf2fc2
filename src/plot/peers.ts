import type * as Plot from "@observablehq/plot";

/** What drawing needs from outside: Observable Plot, and a document for it to build on. */
export interface Peers {
  Plot: typeof Plot;
  document: Document;
}

/** Awaits the import of an optional peer, and says what to do if that fails. */
export async function importPeer<Module>(name: string, module: Promise<Module>): Promise<Module> {
  try {
    return await module;
  } catch (cause) {
    throw new Error(`ergodic/plot could not load ${name}. ${adviceOn(cause)}`, { cause });
  }
}

function adviceOn(cause: unknown): string {
  const { code = "", message } = cause as Error & { code?: string };
  if (/MODULE_NOT_FOUND/.test(code)) return "Run: npm install @observablehq/plot linkedom";
  if (/VM_DYNAMIC_IMPORT|VM API/.test(code + message)) {
    return "It is an ES module, so run jest with NODE_OPTIONS=--experimental-vm-modules";
  }
  return message;
}
