#include "netfile/network_file.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "topo/finding_ids.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// How many ports a GPU host has in the scan, which may cover only some of the machine's NICs. It
/// is the number that accounts for the most cables, among the hosts with at least half of the
/// machine's ports if there are any.
std::size_t usual_port_count(const Network& network, const Machine& machine) {
  std::size_t of_machine = 0;
  for (const Nic& nic : machine.nics) of_machine += usable(nic) ? merged_names(nic).size() : 0;
  std::map<std::size_t, std::size_t> cables;
  for (const Network::Host& host : network.hosts) cables[host.ports.size()] += host.ports.size();
  const auto weight = [&](const auto& entry) {
    return std::tuple(2 * entry.first >= of_machine, entry.second, entry.first);
  };
  return std::ranges::max_element(cables, {}, weight)->first;
}

}  // namespace

void keep_gpu_hosts(const Network& network, const Machine& machine, std::vector<std::string>& names,
                    Findings& findings) {
  constexpr std::size_t kCablesLost = 2;
  constexpr std::size_t kNamed = 5;
  if (!network.lists_cables) return;
  const std::size_t usual = usual_port_count(network, machine);
  std::set<std::string> patterns;
  std::size_t well_cabled = 0;
  for (const Network::Host& host : network.hosts) {
    if (2 * host.ports.size() <= usual) continue;
    patterns.insert(name_pattern(host.name));
    ++well_cabled;
  }
  // If the GPU hosts' names follow no pattern, an odd name is no evidence against a host.
  const bool names_tell = 2 * patterns.size() <= well_cabled;
  std::set<std::string_view> others;
  for (const Network::Host& host : network.hosts) {
    if (!patterns.contains(name_pattern(host.name)) &&
        (names_tell || host.ports.size() + kCablesLost < usual))
      others.insert(host.name);
  }

  const auto rest = std::ranges::stable_partition(
      names, [&](const std::string& name) { return !others.contains(name); });
  if (rest.empty()) return;
  const bool is_one = rest.size() == 1;
  findings.push_back({"host-left-out", Severity::note, network.file,
                      cat(join_some({rest.begin(), rest.end()}, kNamed), is_one ? " is" : " are",
                          " left out of the job: a GPU host has ", usual,
                          " ports in this network, and ", is_one ? "it has" : "each of these has",
                          " at most half as many and another kind of name"),
                      "to include such a host, name the job's hosts with --nodes"});
  names.erase(rest.begin(), rest.end());
}

}  // namespace xtopo
