#include "xml/tidy.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "topo/architecture.hpp"
#include "topo/tree.hpp"

namespace xtopo {

void gather_partitions(Machine& machine) {
  const auto is_alias = [&](const Gpu& gpu) {
    return !gpu.partition && address_of(machine, gpu).function > 0;
  };
  if (std::ranges::none_of(machine.gpus, is_alias)) return;

  std::map<std::pair<HostId, PciAddress>, std::map<int, Gpu*>> by_slot;
  for (Gpu& gpu : machine.gpus) {
    const PciAddress address = address_of(machine, gpu);
    if (!gpu.partition && address.function < kMaxPartitions && architecture_of(gpu).has_partitions)
      by_slot[{host_of(machine, gpu), address.with_function(0)}].emplace(address.function, &gpu);
  }
  bool moved = false;
  for (const auto& [slot, by_function] : by_slot) {
    if (by_function.size() < 2) continue;
    const PciIndex physical = by_function.begin()->second->pci;
    machine.pci[physical].address = slot.second;
    for (const auto& [function, gpu] : by_function) {
      gpu->pci = physical;
      gpu->partition = function;
    }
    moved = true;
  }
  if (moved) prune_pci(machine);
}

bool looks_like_socket(const Nic& nic) {
  constexpr int kSocketConnections = 65536;
  return nic.max_connections == kSocketConnections && nic.port == 0 && nic.gdr != true;
}

void gather_interfaces(Machine& machine) {
  for (Nic& nic : machine.nics) {
    if (!nic.link_layer && looks_like_socket(nic)) nic.link_layer = LinkLayer::socket;
  }
  std::set<std::tuple<HostId, Nic::Kind, std::string, std::optional<Dev>>> seen;
  machine.nics.erase_if([&](const Nic& nic) {
    return !nic.parent.pci && nic.name &&
           !seen.emplace(host_of(machine, nic.parent), nic.kind, *nic.name, nic.dev).second;
  });
}

}  // namespace xtopo
