// Finds cabling faults. No file says how a network was meant to be built, so each host and switch
// is compared with similar ones.
#include <algorithm>

#include "base/text.hpp"
#include "network/switch_groups.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {
namespace {

/// Adds every switch that is above one of `switches`.
void add_switches_above(const Network& network, BySwitch<bool>& switches) {
  std::vector<Network::Uplink> links = network.uplinks;
  std::ranges::sort(
      links, {}, [&](const Network::Uplink& link) { return network.switches[link.lower].level; });
  for (const Network::Uplink& link : links) {
    if (switches[link.lower]) switches[link.upper] = true;
  }
}

}  // namespace

std::string cable_rate(Bandwidth rate) { return cat(rate.gb_per_s * 8, " Gb/s"); }

CablingFindings check_cabling(const Network& network, std::span<const std::string> names) {
  if (!network.lists_cables) return {std::vector<Findings>(names.size()), {}};

  const SwitchGroups groups = group_switches(network);
  const std::vector<std::optional<NetworkHostIndex>> hosts = find_hosts(network, names);
  CablingFindings result{check_host_ports(network, groups, hosts), {}};
  BySwitch<bool> is_used(network.switches.size());
  for (const std::optional<NetworkHostIndex> host : hosts) {
    if (!host) continue;
    for (const Network::Port& port : network.hosts[*host].ports) is_used[port.leaf] = true;
  }

  add_switches_above(network, is_used);
  const BySwitch<Findings> of_switches = check_uplinks(network, groups);
  for (const SwitchIndex at : network.switches.indices()) {
    if (is_used[at]) add_all(result.switches, of_switches[at]);
  }
  std::ranges::stable_sort(result.switches, {}, &Finding::where);
  return result;
}

}  // namespace xtopo
