#include <algorithm>

#include "base/text.hpp"
#include "network/switch_groups.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {
namespace {

GroupLabels labels_of(const Network& network,
                      std::span<const std::optional<NetworkHostIndex>> hosts) {
  return transformed(group_hosts(network, group_switches(network)), [&](const auto& level) {
    return transformed(hosts, [&](std::optional<NetworkHostIndex> host) {
      return host ? level[static_cast<std::size_t>(*host)] : kNoGroup;
    });
  });
}

}  // namespace

Nesting nest_hosts(const Network& network, std::span<const std::string> names) {
  return {static_cast<int>(names.size()), labels_of(network, find_hosts(network, names))};
}

OrderedHosts order_hosts(const Network& network, std::span<const std::string> names) {
  const std::vector<std::optional<NetworkHostIndex>> hosts = find_hosts(network, names);
  OrderedHosts result{Nesting(static_cast<int>(names.size()), labels_of(network, hosts)).order(),
                      {}};
  if (network.shape == Network::Shape::rings) {
    std::ranges::stable_sort(result.order, {}, [&](int host) {
      return hosts[host].value_or(network.hosts.next_index());
    });
  }

  std::vector<std::string> unknown;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!hosts[i]) unknown.push_back(names[i]);
  }
  if (unknown.empty() || network.switches.empty()) return result;
  constexpr std::size_t kNamed = 5;
  const bool is_one = unknown.size() == 1;
  result.findings.push_back(
      {"host-unplaced", Severity::note, network.file,
       cat(join_some(unknown, kNamed), is_one ? " is" : " are", " not in the network file, and ",
           is_one ? "goes" : "go", " last in the order"),
       network.lists_cables
           ? "check that each host's ports are up, and that its adapters' node descriptions "
             "start with its name"
           : "use the host names that the file has, or add these to it"});
  return result;
}

int leaf_crossings(const Network& network, std::span<const std::string> order) {
  const std::vector<std::uint32_t> leaves = labels_of(network, find_hosts(network, order)).back();
  int crossings = 0;
  for (std::size_t at = 0; at < leaves.size(); ++at) {
    if (leaves[at] != leaves[(at + 1) % leaves.size()]) ++crossings;
  }
  return crossings;
}

}  // namespace xtopo
