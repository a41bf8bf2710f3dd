#include "netfile/readers.hpp"

#include <algorithm>

namespace xtopo {
namespace {

BySwitch<std::vector<SwitchIndex>> neighbours_of(const Network& network) {
  BySwitch<std::vector<SwitchIndex>> neighbours(network.switches.size());
  for (const Network::Uplink& link : network.uplinks) {
    neighbours[link.lower].push_back(link.upper);
    neighbours[link.upper].push_back(link.lower);
  }
  for (std::vector<SwitchIndex>& list : neighbours) {
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
  }
  return neighbours;
}

/// The leaves are the switches with adapters. A spine may also have a few, for management or
/// storage, so a switch counts as a spine if at least two of its neighbours, and at least half of
/// them, have more than twice as many adapters as it has.
std::vector<SwitchIndex> leaves_of(const Network& network,
                                   const BySwitch<std::vector<SwitchIndex>>& neighbours) {
  BySwitch<int> adapters;
  for (const Network::Switch& at : network.switches) adapters.push_back(at.unnamed_ports);
  for (const Network::Host& host : network.hosts) {
    for (const Network::Port& port : host.ports) ++adapters[port.leaf];
  }
  std::vector<SwitchIndex> leaves;
  for (const SwitchIndex at : network.switches.indices()) {
    const auto busier_neighbours = std::ranges::count_if(
        neighbours[at], [&](SwitchIndex other) { return adapters[other] > 2 * adapters[at]; });
    const bool is_spine =
        busier_neighbours >= 2 && 2 * busier_neighbours >= std::ssize(neighbours[at]);
    if (adapters[at] > 0 && !is_spine) leaves.push_back(at);
  }
  return leaves;
}

}  // namespace

std::size_t assign_levels(Network& network) {
  const BySwitch<std::vector<SwitchIndex>> neighbours = neighbours_of(network);
  std::vector<SwitchIndex> queue = leaves_of(network, neighbours);
  BySwitch<bool> is_reached(network.switches.size());
  for (const SwitchIndex leaf : queue) is_reached[leaf] = true;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const SwitchIndex at = queue[next];
    for (const SwitchIndex other : neighbours[at]) {
      if (is_reached[other]) continue;
      is_reached[other] = true;
      network.switches[other].level = network.switches[at].level + 1;
      queue.push_back(other);
    }
  }
  for (Network::Uplink& link : network.uplinks) {
    if (network.switches[link.lower].level > network.switches[link.upper].level)
      std::swap(link.lower, link.upper);
  }
  return network.switches[queue.back()].level + 1;
}

}  // namespace xtopo
