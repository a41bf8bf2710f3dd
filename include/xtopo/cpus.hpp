// Sets of CPUs, and hwloc's view of cores and packages.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace xtopo {

/// The operating system's CPU numbers, ascending.
using CpuSet = std::vector<unsigned>;

/// Reads a mask such as "00000000,0000ffff", whose lowest bit is CPU `offset`.
std::optional<CpuSet> cpus_from_mask(std::string_view mask, unsigned offset = 0);
/// Reads a list such as "0-15,32-47".
std::optional<CpuSet> cpus_from_list(std::string_view list);
std::string to_list(const CpuSet& cpus);

struct CpuLayout {
  std::vector<CpuSet> cores;  ///< Package by package, including cores this process may not use.
  int packages = 0;
};

/// The positions in `layout.cores` of the cores that lie wholly within `cpus`.
std::vector<unsigned> cores_within(const CpuLayout& layout, const CpuSet& cpus);

/// hwloc's description of the system it runs on, as its own XML.
std::string hwloc_xml();
/// Throws Error if hwloc cannot load `xml`.
CpuLayout cpu_layout(const std::string& xml);

/// Binds the calling thread to those of `cpus` that it may run on now, or with `widen`, to any of
/// them that its cgroup allows. Returns them; if there are none, the thread stays as it is.
CpuSet bind_thread(const CpuSet& cpus, bool widen);

}  // namespace xtopo
#pragma GCC visibility pop
