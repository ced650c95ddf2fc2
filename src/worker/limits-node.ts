import { posix } from "node:path";

/** A file's text, or "" if there is none. */
export type ReadText = (path: string) => string;

/** The address space of a worker with its stack and heap, and what to leave the calling thread. */
const WORKER_BYTES = 2 ** 28;
const RESERVED_BYTES = 2 ** 29;

/**
 * The cores' worth of time that Linux's control groups allow, as a container's CPU limit sets it.
 * The tightest of a group and its ancestors holds. A container may see its own group as the root.
 */
export function coreQuota(read: ReadText): number {
  let cores = Infinity;
  for (const [, controllers, group] of read("/proc/self/cgroup").matchAll(/^\d+:(.*?):(\/.*)$/gm)) {
    if (controllers !== "" && !controllers.split(",").includes("cpu")) continue;
    for (let folder = group; ; folder = posix.dirname(folder)) {
      const file = (name: string): string =>
        read(posix.join("/sys/fs/cgroup", controllers, folder, name));
      const [quota, period] = controllers
        ? [file("cpu.cfs_quota_us"), file("cpu.cfs_period_us")]
        : file("cpu.max").split(" ");
      // No limit is written -1 in version 1, and "max" in version 2.
      const share = Number(quota) / Number(period);
      if (share > 0) cores = Math.min(cores, Math.ceil(share));
      if (folder === "/") break;
    }
  }
  return cores;
}

/** How many workers fit under Linux's limit on address space, which `ulimit -v` sets. */
export function addressRoom(read: ReadText): number {
  const limit = /^Max address space +(\d+)/m.exec(read("/proc/self/limits"));
  if (!limit) return Infinity;
  const usedKilobytes = /^VmSize:\s+(\d+)/m.exec(read("/proc/self/status"))?.[1] ?? 0;
  const free = Number(limit[1]) - 1024 * Number(usedKilobytes) - RESERVED_BYTES;
  return Math.max(0, Math.floor(free / WORKER_BYTES));
}
