#include "discover/cpu_layout.hpp"

#include <hwloc.h>

#include <algorithm>
#include <cstdlib>

#include "base/child_process.hpp"
#include "base/text.hpp"
#include "topo/cpu_set.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

constexpr int kHwlocSeconds = 5;

/// From `xml`, or if that is null, from the system below `root`. It runs in a child that exits at
/// once, so nothing is freed.
hwloc_topology_t load_topology(const std::string* xml, const std::string& root) {
  // NOLINTBEGIN(*-mt-unsafe): the child has one thread.
  clearenv();  // The user's HWLOC_XMLFILE or HWLOC_SYNTHETIC would describe another machine.
  if (!root.empty()) {
    setenv("HWLOC_FSROOT", root.c_str(), 1);
    setenv("HWLOC_COMPONENTS", "linux,stop", 1);
  }
  // NOLINTEND(*-mt-unsafe)
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0 ||
      hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) != 0 ||
      (xml != nullptr && hwloc_topology_set_xmlbuffer(topology, xml->c_str(),
                                                      static_cast<int>(xml->size() + 1)) != 0) ||
      hwloc_topology_load(topology) != 0) {
    throw Error("hwloc", "cannot load the CPU topology");
  }
  return topology;
}

/// The number of packages, then a line with the CPUs of each core.
std::string list_cores(hwloc_topology_t topology) {
  std::string lines = cat(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE));
  for (hwloc_obj_t core = nullptr;
       (core = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_CORE, core)) != nullptr;) {
    char* list = nullptr;
    if (hwloc_bitmap_list_asprintf(&list, core->cpuset) < 0) throw std::bad_alloc();
    lines += cat('\n', list);
  }
  return lines;
}

}  // namespace

std::optional<std::string> hwloc_xml(const std::string& root) {
  return run_in_child(kHwlocSeconds, [&] {
    char* buffer = nullptr;
    int length = 0;
    if (hwloc_topology_export_xmlbuffer(load_topology(nullptr, root), &buffer, &length, 0) != 0)
      throw std::bad_alloc();
    return std::string(buffer);
  });
}

std::optional<CpuLayout> cpu_layout(const std::string& xml) {
  const std::optional<std::string> answer =
      run_in_child(kHwlocSeconds, [&] { return list_cores(load_topology(&xml, "")); });
  if (!answer) return {};
  const std::vector<std::string_view> lines = split(*answer, '\n');
  CpuLayout layout{{}, parse_integer<int>(lines.front()).value()};
  for (std::size_t i = 1; i < lines.size(); ++i)
    layout.cores.push_back(cpus_from_list(lines[i]).value_or(CpuSet{}));
  return layout;
}

std::vector<unsigned> cores_within(const CpuLayout& layout, const CpuSet& cpus) {
  const auto has = [&](unsigned cpu) { return std::ranges::binary_search(cpus, cpu); };
  std::vector<unsigned> cores;
  for (unsigned core = 0; core < layout.cores.size(); ++core) {
    if (!layout.cores[core].empty() && std::ranges::all_of(layout.cores[core], has))
      cores.push_back(core);
  }
  return cores;
}

}  // namespace xtopo
