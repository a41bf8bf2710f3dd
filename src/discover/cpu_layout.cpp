#include <hwloc.h>

#include <memory>

#include "topo/bitmap.hpp"
#include "xtopo/finding.hpp"

namespace xtopo {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

Topology empty_topology() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) throw std::bad_alloc();
  return {raw, hwloc_topology_destroy};
}

/// From `xml`, or if that is null, from the system.
Topology load_topology(const std::string* xml) {
  Topology topology = empty_topology();
  hwloc_topology_t raw = topology.get();
  hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  if ((xml != nullptr &&
       hwloc_topology_set_xmlbuffer(raw, xml->c_str(), static_cast<int>(xml->size() + 1)) != 0) ||
      hwloc_topology_load(raw) != 0) {
    throw Error("hwloc", "cannot load the CPU topology");
  }
  return topology;
}

}  // namespace

std::string hwloc_xml() {
  const Topology topology = load_topology(nullptr);
  char* buffer = nullptr;
  int length = 0;
  if (hwloc_topology_export_xmlbuffer(topology.get(), &buffer, &length, 0) != 0)
    throw std::bad_alloc();
  std::string xml = buffer;
  hwloc_free_xmlbuffer(topology.get(), buffer);
  return xml;
}

CpuLayout cpu_layout(const std::string& xml) {
  const Topology topology = load_topology(&xml);
  CpuLayout layout;
  layout.packages = hwloc_get_nbobjs_by_type(topology.get(), HWLOC_OBJ_PACKAGE);
  for (hwloc_obj_t core = nullptr;
       (core = hwloc_get_next_obj_by_type(topology.get(), HWLOC_OBJ_CORE, core)) != nullptr;) {
    layout.cores.push_back(to_cpus(core->cpuset));
  }
  return layout;
}

CpuSet bind_thread(const CpuSet& cpus, bool widen) {
  const Topology topology = empty_topology();
  hwloc_topology_t raw = topology.get();
  hwloc_topology_set_all_types_filter(raw, HWLOC_TYPE_FILTER_KEEP_NONE);
  // This component would move the thread to each CPU in turn.
  hwloc_topology_set_components(raw, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  const Bitmap current = to_bitmap({});
  if (hwloc_topology_load(raw) != 0 ||
      hwloc_get_cpubind(raw, current.get(), HWLOC_CPUBIND_THREAD) != 0)
    throw Error("hwloc", "cannot tell where this thread may run");

  const Bitmap chosen = to_bitmap(cpus);
  hwloc_bitmap_and(chosen.get(), chosen.get(),
                   widen ? hwloc_topology_get_allowed_cpuset(raw) : current.get());
  CpuSet bound = to_cpus(chosen.get());
  if (!bound.empty() && hwloc_set_cpubind(raw, chosen.get(), HWLOC_CPUBIND_THREAD) != 0)
    throw Error("hwloc", "cannot bind this thread to CPUs " + to_list(bound));
  return bound;
}

}  // namespace xtopo
