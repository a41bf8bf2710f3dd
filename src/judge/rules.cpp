// Queries that several rules share, and edits that several repairs share.
#include "judge/rules.hpp"

#include <algorithm>

namespace xtopo {

bool has_gpudirect(const Paths& paths, GpuIndex gpu, Direction direction) {
  const ByNic<Nic>& nics = paths.machine().nics;
  return std::ranges::any_of(
      nics, [&](const Nic& nic) { return paths.gdr(gpu, nics.index_of(nic), direction).allowed; });
}

bool is_rdma(const Nic& nic) {
  return nic.link_layer ? nic.link_layer != LinkLayer::socket : nic.port > 0 || nic.gdr == true;
}

PciIndex top_of(const Machine& machine, PciIndex pci) {
  while (const std::optional<PciIndex> parent = machine.pci[pci].parent.pci) pci = *parent;
  return pci;
}

Place graft(Machine& machine, const Machine& from, Place place) {
  if (!place.pci) {
    const int numa = from.cpus[place.cpu].numa;
    return {machine.cpus.find_if([&](const Cpu& cpu) { return cpu.numa == numa; })
                .value_or(CpuIndex{})};
  }
  PciDevice device = from.pci[*place.pci];
  if (const auto known = find_pci(machine, device.address)) return below(machine, *known);
  device.parent = graft(machine, from, device.parent);
  return below(machine, machine.pci.add(std::move(device)));
}

void add_port(Machine& machine, Nic nic) {
  nic.dev = Dev{0};
  while (std::ranges::count(machine.nics, nic.dev, &Nic::dev) > 0)
    nic.dev = Dev{number(*nic.dev) + 1};
  nic.users.clear();
  machine.nics.push_back(std::move(nic));
}

const PciHealth* health_of(const CheckInput& input, PciAddress address) {
  const auto found = std::ranges::find(input.health.pci, address, &PciHealth::address);
  return found == input.health.pci.end() ? nullptr : &*found;
}

}  // namespace xtopo
