import { addressRoom, coreQuota } from "../../src/worker/limits-node";

const reader = (files) => (path) => files[path] ?? "";
const v1 = (folder, quota) => ({
  [`/sys/fs/cgroup/${folder}/cpu.cfs_quota_us`]: `${quota}\n`,
  [`/sys/fs/cgroup/${folder}/cpu.cfs_period_us`]: "100000\n",
});

test.each([
  ["no control groups", "", {}, Infinity],
  ["version 2, unlimited", "0::/\n", { "/sys/fs/cgroup/cpu.max": "max 100000\n" }, Infinity],
  ["version 2, in a container", "0::/\n", { "/sys/fs/cgroup/cpu.max": "150000 100000\n" }, 2],
  [
    "version 2, under a tighter parent",
    "0::/jobs/7\n",
    {
      "/sys/fs/cgroup/jobs/7/cpu.max": "800000 100000\n",
      "/sys/fs/cgroup/jobs/cpu.max": "30000 10000\n",
    },
    3,
  ],
  ["version 1, unlimited", "2:cpuset:/\n1:cpu:/\n0::/\n", v1("cpu", -1), Infinity],
  [
    "version 1, with the group as the root",
    "4:cpu,cpuacct:/docker/f00\n",
    v1("cpu,cpuacct", 50000),
    1,
  ],
])("the CPU limit with %s", (_, groups, files, cores) => {
  expect(coreQuota(reader({ "/proc/self/cgroup": groups, ...files }))).toBe(cores);
});

test.each([
  ["unlimited", Infinity],
  [1.25 * 2 ** 30, 0],
  [4 * 2 ** 30, 10],
])("an address space of %s bytes, with 1 GB in use, has room for %d workers", (limit, room) => {
  const files = {
    "/proc/self/limits": `Max locked memory         65536   65536   bytes\nMax address space         ${limit}   unlimited   bytes\n`,
    "/proc/self/status": "VmPeak:\t 9999999 kB\nVmSize:\t 1048576 kB\n",
  };
  expect(addressRoom(reader(files))).toBe(room);
});
