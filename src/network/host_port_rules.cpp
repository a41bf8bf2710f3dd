// Hosts are of one kind if their adapters have the same names. A host whose adapters are a subset
// of a more common kind's belongs to that kind, with ports missing. A host's "neighbours" are the
// hosts of its kind on its leaves. They show which leaf and which rate each adapter should have.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "network/switch_groups.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {
namespace {

constexpr std::size_t kPortsNamed = 8;

class HostPortRules {
 public:
  HostPortRules(const Network& network, const SwitchGroups& groups) : network_(network) {
    const GroupLabels labels = group_hosts(network, groups);
    leaf_group_ = ByNetworkHost<std::uint32_t>(labels.back().begin(), labels.back().end());
    sort_into_kinds();
    adopt_incomplete_hosts();
    for (const NetworkHostIndex host : network.hosts.indices()) {
      for (const Network::Port& port : network.hosts[host].ports) {
        Usual& usual = usual_[key_of(host, port)];
        usual.leaf.add(port.leaf);
        if (port.rate) usual.rate.add(*port.rate);
      }
    }
  }

  [[nodiscard]] Findings check(NetworkHostIndex host) const {
    Findings findings;
    check_missing(host, findings);
    check_leaves(host, findings);
    check_rates(host, findings);
    return findings;
  }

 private:
  using Adapters = std::vector<std::string_view>;  ///< Sorted.
  struct Kind {
    Adapters adapters;
    int hosts = 0;  ///< How many hosts have all the adapters.
  };
  struct Usual {
    Votes<SwitchIndex> leaf;
    Votes<Bandwidth> rate;
  };
  /// A group of leaves, a kind of host and an adapter.
  using PortKey = std::tuple<std::uint32_t, std::size_t, std::string_view>;

  [[nodiscard]] Adapters adapters_of(NetworkHostIndex host) const {
    Adapters adapters;
    for (const Network::Port& port : network_.hosts[host].ports) adapters.push_back(port.adapter);
    std::ranges::sort(adapters);
    return adapters;
  }

  [[nodiscard]] PortKey key_of(NetworkHostIndex host, const Network::Port& port) const {
    return {leaf_group_[host], kind_of_[host], port.adapter};
  }

  void sort_into_kinds() {
    std::map<Adapters, std::size_t> numbers;
    for (const NetworkHostIndex host : network_.hosts.indices()) {
      const auto [entry, is_new] = numbers.try_emplace(adapters_of(host), kinds_.size());
      if (is_new) kinds_.push_back({entry->first});
      ++kinds_[entry->second].hosts;
      kind_of_.push_back(entry->second);
    }
  }

  /// Assigns hosts with missing ports to the complete kind. A login or storage host also has fewer
  /// ports, so a host with at most half of a kind's ports must also share its leaves and name
  /// pattern.
  void adopt_incomplete_hosts() {
    constexpr std::size_t kKindsTried = 16;  // More than any cluster has. It keeps the time linear.
    std::vector<std::size_t> common = IndexRange<std::size_t>(kinds_.size()).to_vector();
    std::ranges::stable_sort(common, {}, [&](std::size_t kind) { return -kinds_[kind].hosts; });
    common.resize(std::min(common.size(), kKindsTried));

    const auto family = [&](NetworkHostIndex host, std::size_t kind) {
      return std::tuple(leaf_group_[host], kind, name_pattern(network_.hosts[host].name));
    };
    std::set<std::tuple<std::uint32_t, std::size_t, std::string>> families;
    for (const NetworkHostIndex host : network_.hosts.indices())
      families.insert(family(host, kind_of_[host]));

    for (const NetworkHostIndex host : network_.hosts.indices()) {
      const Kind& own = kinds_[kind_of_[host]];
      const auto fuller = std::ranges::find_if(common, [&](std::size_t kind) {
        const Kind& other = kinds_[kind];
        return other.hosts > own.hosts && std::ranges::includes(other.adapters, own.adapters) &&
               (2 * own.adapters.size() > other.adapters.size() ||
                families.contains(family(host, kind)));
      });
      if (fuller != common.end()) kind_of_[host] = *fuller;
    }
  }

  void check_missing(NetworkHostIndex host, Findings& findings) const {
    const Network::Host& own = network_.hosts[host];
    const Kind& kind = kinds_[kind_of_[host]];
    if (own.ports.size() == kind.adapters.size()) return;
    Adapters missing;
    std::ranges::set_difference(kind.adapters, adapters_of(host), std::back_inserter(missing));
    std::erase(missing, "");
    const std::string which = join_some({missing.begin(), missing.end()}, kPortsNamed);
    findings.push_back(
        {"cable-missing", Severity::warning, own.name,
         cat(own.name, " has ", count_of(own.ports.size(), "port"), " in the network, and ",
             kind.hosts, " hosts like it have ", kind.adapters.size(),
             missing.empty() ? "" : ". It lacks ", which),
         "check the port, its cable and its leaf switch, and that the adapter's node description "
         "starts with the host's name"});
  }

  void check_leaves(NetworkHostIndex host, Findings& findings) const {
    const Network::Host& own = network_.hosts[host];
    const Adapters& adapters = kinds_[kind_of_[host]].adapters;
    // Adapters with the same name cannot be matched to rails.
    if (std::ranges::adjacent_find(adapters) != adapters.end()) return;
    std::vector<std::string> faults;
    for (const Network::Port& port : own.ports) {
      const Votes<SwitchIndex>& leaf = usual_.at(key_of(host, port)).leaf;
      // Without a clear majority, the network was not built with one leaf for each adapter.
      if (port.leaf == leaf.winner() || 3 * leaf.for_winner() < 2 * leaf.total()) continue;
      faults.push_back(cat(port.adapter, " on ", network_.switches[port.leaf].name, ", where ",
                           leaf.for_winner(), " of its neighbours have it on ",
                           network_.switches[leaf.winner()].name));
    }
    if (faults.empty()) return;
    findings.push_back({"cable-misplaced", Severity::warning, own.name,
                        cat(own.name, " has ", join(faults, "; and ")),
                        "move each cable to its rail's leaf; until then its data crosses a spine"});
  }

  void check_rates(NetworkHostIndex host, Findings& findings) const {
    const Network::Host& own = network_.hosts[host];
    std::vector<std::string> faults;
    for (const Network::Port& port : own.ports) {
      const Bandwidth usual = usual_.at(key_of(host, port)).rate.winner();
      if (!port.rate || *port.rate >= usual) continue;
      faults.push_back(cat(port.adapter.empty() ? "a port" : port.adapter, " linked to ",
                           network_.switches[port.leaf].name, " at ", cable_rate(*port.rate),
                           ", where its neighbours have ", cable_rate(usual)));
    }
    if (faults.empty()) return;
    findings.push_back({"cable-slow", Severity::warning, own.name,
                        cat(own.name, " has ", join(faults, "; and ")),
                        "reseat or replace the cable"});
  }

  const Network& network_;
  ByNetworkHost<std::uint32_t> leaf_group_;
  std::vector<Kind> kinds_;
  ByNetworkHost<std::size_t> kind_of_;
  std::map<PortKey, Usual> usual_;
};

}  // namespace

std::vector<Findings> check_host_ports(const Network& network, const SwitchGroups& groups,
                                       std::span<const std::optional<NetworkHostIndex>> hosts) {
  const HostPortRules rules(network, groups);
  return transformed(hosts, [&](auto host) { return host ? rules.check(*host) : Findings{}; });
}

}  // namespace xtopo
