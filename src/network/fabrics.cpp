#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "network/switch_groups.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {

std::vector<std::optional<SwitchIndex>> fabrics_of(const Network& network,
                                                   std::span<const Network::Host> hosts) {
  BySwitch<SwitchIndex> parents = group_switches(network).back();
  if (network.shape != Network::Shape::switches) std::ranges::fill(parents, SwitchIndex{});

  std::vector<std::optional<SwitchIndex>> fabrics(hosts.size());
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    for (const Network::Port& port : hosts[i].ports) {
      const SwitchIndex root = find_root(parents, port.leaf);
      parents[root] = find_root(parents, fabrics[i].value_or(root));
      fabrics[i] = root;
    }
  }
  for (std::optional<SwitchIndex>& fabric : fabrics) {
    if (fabric) fabric = find_root(parents, *fabric);
  }
  return fabrics;
}

std::optional<Finding> check_fabrics(const Network& network, std::span<const Network::Host> hosts) {
  constexpr std::size_t kFabricsNamed = 4;
  constexpr std::size_t kLongestList = 60;
  const std::vector<std::optional<SwitchIndex>> fabrics = fabrics_of(network, hosts);
  std::map<SwitchIndex, std::vector<std::string>> members;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    if (fabrics[i]) members[*fabrics[i]].push_back(hosts[i].name);
  }
  if (members.size() < 2) return {};

  std::vector<std::string> lists;
  for (const auto& [fabric, names] : members) {
    const std::string list = compress_hostlist(names);
    lists.push_back(cat("one has ", list.size() <= kLongestList ? list : join_some(names, 1)));
  }
  return Finding{"fabrics-unconnected", network.lists_cables ? Severity::error : Severity::warning,
                 network.file,
                 cat("the job's hosts are on ", members.size(),
                     " fabrics with no switch in common: ", join_some(lists, kFabricsNamed)),
                 "run on the hosts of one fabric, or add the switches that join them to the file"};
}

}  // namespace xtopo
