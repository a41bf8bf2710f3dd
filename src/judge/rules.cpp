// Queries that several rules share.
#include "judge/rules.hpp"

#include <algorithm>

namespace xtopo {

bool has_gpudirect(const Paths& paths, GpuIndex gpu, Direction direction) {
  const ByNic<Nic>& nics = paths.machine().nics;
  return std::ranges::any_of(
      nics, [&](const Nic& nic) { return paths.gdr(gpu, nics.index_of(nic), direction).allowed; });
}

PciIndex top_of(const Machine& machine, PciIndex pci) {
  while (const std::optional<PciIndex> parent = machine.pci[pci].parent.pci) pci = *parent;
  return pci;
}

std::vector<PciIndex> gpus_where(const Machine& machine,
                                 const std::function<bool(const Gpu&)>& matches) {
  std::vector<PciIndex> gpus;
  for (const Partitions& partitions : physical_gpus(machine)) {
    if (const Gpu& gpu = machine.gpus[partitions.front()]; matches(gpu)) gpus.push_back(gpu.pci);
  }
  return gpus;
}

const PciHealth* health_of(const CheckInput& input, PciAddress address) {
  const auto found = std::ranges::find(input.health.pci, address, &PciHealth::address);
  return found == input.health.pci.end() ? nullptr : &*found;
}

}  // namespace xtopo
