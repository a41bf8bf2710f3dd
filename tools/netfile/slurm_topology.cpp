#include "netfile/readers.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

class SlurmNetworkBuilder {
 public:
  SlurmNetworkBuilder(const SlurmTopology& topology, const std::string& file)
      : topology_(topology), file_(file), children_(topology.entries.size()) {}

  Network build() && {
    for (const SlurmTopology::Entry& entry : topology_.entries) {
      if (!switches_.emplace(entry.name, network_.switches.add({entry.name})).second)
        throw Error(entry.where, cat(quote(entry.name), " is defined twice"));
      if (entry.shape != Network::Shape::switches) network_.shape = entry.shape;
    }
    for (const SwitchIndex at : network_.switches.indices()) {
      // scontrol lists the nodes of an upper switch too, but they are not cabled to it.
      if (entry_of(at).children.empty()) {
        add_hosts(at);
      } else {
        add_children(at);
      }
    }
    if (network_.hosts.empty()) throw Error(file_, "no switch, block or ring has any nodes");
    is_levelled_.resize(network_.switches.size());
    for (const SwitchIndex at : network_.switches.indices()) find_level(at);
    join_blocks();
    return std::move(network_);
  }

 private:
  [[nodiscard]] const SlurmTopology::Entry& entry_of(SwitchIndex at) const {
    return topology_.entries[static_cast<std::size_t>(at)];
  }

  std::vector<std::string> expand(std::string_view list, const std::string& where) {
    std::vector<std::string> names = expand_hostlist(list, where);
    names_listed_ += names.size();
    require_within(names_listed_, kMaxNetworkLinks, "names", where);
    return names;
  }

  void add_hosts(SwitchIndex leaf) {
    const SlurmTopology::Entry& entry = entry_of(leaf);
    for (const std::string& name : expand(entry.nodes, entry.where)) {
      const auto [found, is_new] = hosts_.try_emplace(name, network_.hosts.next_index());
      if (is_new) network_.hosts.add({name});
      require_within(hosts_.size(), kMaxHosts, "hosts", entry.where);
      std::vector<Network::Port>& ports = network_.hosts[found->second].ports;
      if (ports.empty() || ports.back().leaf != leaf) ports.push_back({leaf});
    }
  }

  void add_children(SwitchIndex parent) {
    const SlurmTopology::Entry& entry = entry_of(parent);
    for (const std::string& name : expand(entry.children, entry.where)) {
      const auto child = switches_.find(name);
      if (child == switches_.end())
        throw Error(entry.where, cat("the switch ", quote(name), " is not defined"));
      children_[parent].push_back(child->second);
      network_.uplinks.push_back({child->second, parent});
    }
  }

  /// A depth-first search, in which `path_` holds the switches above `at`.
  int find_level(SwitchIndex at) {
    int& level = network_.switches[at].level;
    if (is_levelled_[at]) return level;
    if (const auto start = std::ranges::find(path_, at); start != path_.end()) {
      std::string cycle;
      for (auto step = start; step != path_.end(); ++step) cycle += entry_of(*step).name + " > ";
      throw Error(entry_of(at).where, cat("the switches form a cycle: ", cycle, entry_of(at).name));
    }
    path_.push_back(at);
    if (path_.size() <= kMaxSwitchLevels) {
      for (const SwitchIndex child : children_[at]) level = std::max(level, find_level(child) + 1);
    }
    if (path_.size() + level > kMaxSwitchLevels) {
      throw Error(entry_of(at).where,
                  cat("the switches form a cycle, or have more than the limit of ",
                      kMaxSwitchLevels, " levels"));
    }
    path_.pop_back();
    is_levelled_[at] = true;
    return level;
  }

  /// Each larger block size groups consecutive blocks. Adds a switch above each such group.
  void join_blocks() {
    const auto is_block = [&](SwitchIndex at) {
      return entry_of(at).shape == Network::Shape::blocks;
    };
    std::vector<SwitchIndex> row = filtered(network_.switches.indices(), is_block);
    std::size_t size_below = 0;
    for (const std::size_t size :
         std::set(topology_.block_sizes.begin(), topology_.block_sizes.end())) {
      if (size_below > 0 && size / size_below < 2) continue;
      if (size_below > 0 && row.size() > 1) row = join_runs(row, size / size_below);
      size_below = size;
    }
  }

  std::vector<SwitchIndex> join_runs(std::span<const SwitchIndex> row, std::size_t length) {
    std::vector<SwitchIndex> parents;
    while (!row.empty()) {
      const std::span<const SwitchIndex> run = row.first(std::min(length, row.size()));
      const Network::Switch& first = network_.switches[run.front()];
      parents.push_back(network_.switches.add(
          {first.level == 0 ? "the blocks from " + first.name : first.name, first.level + 1}));
      for (const SwitchIndex child : run) network_.uplinks.push_back({child, parents.back()});
      row = row.subspan(run.size());
    }
    return parents;
  }

  const SlurmTopology& topology_;
  const std::string& file_;
  Network network_;
  std::unordered_map<std::string_view, SwitchIndex> switches_;
  std::unordered_map<std::string, NetworkHostIndex> hosts_;
  BySwitch<std::vector<SwitchIndex>> children_;
  BySwitch<bool> is_levelled_;
  std::vector<SwitchIndex> path_;
  std::size_t names_listed_ = 0;
};

}  // namespace

void SlurmTopology::add(Entry entry) {
  constexpr std::array kNouns = {"a switch", "a block", "a ring"};
  if (entry.name.empty())
    throw Error(entry.where, cat(kNouns.at(static_cast<std::size_t>(entry.shape)), " has no name"));
  require_within(entries.size() + 1, kMaxSwitches, "switches", entry.where);
  entries.push_back(std::move(entry));
}

Network to_network(const SlurmTopology& topology, const std::string& file) {
  return SlurmNetworkBuilder(topology, file).build();
}

}  // namespace xtopo
