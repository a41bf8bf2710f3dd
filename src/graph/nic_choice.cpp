// Groups ports as RCCL does: into the rails from which a GPU chooses, and into merged devices.
#include <algorithm>
#include <bit>
#include <set>

#include "base/text.hpp"
#include "graph/route.hpp"

namespace xtopo {
namespace {

NodeId adapter_of(const Graph& graph, NicIndex nic) {
  return graph.links[graph.nodes[graph.nic_nodes[nic]].up.value()].to;
}

/// Groups NICs by their `rail`, or else by adapter, in order of first appearance. Each group is
/// ordered by plane, and has one NIC for each physical port.
std::vector<std::vector<NicIndex>> group_by_rail(const Paths& paths,
                                                 const std::vector<NicIndex>& nics) {
  const ByNic<Nic>& all = paths.machine().nics;
  const Graph& graph = paths.graph();
  const auto belong_together = [&](NicIndex a, NicIndex b) {
    if (all[a].rail || all[b].rail) return all[a].rail == all[b].rail;
    return all[a].guid && all[a].guid == all[b].guid &&
           adapter_of(graph, a) == adapter_of(graph, b);
  };
  std::vector<std::vector<NicIndex>> rails;
  std::set<NodeId> ports;
  for (const NicIndex nic : nics) {
    if (!ports.insert(graph.nic_nodes[nic]).second) continue;
    const auto rail = std::ranges::find_if(
        rails, [&](const auto& group) { return belong_together(group.front(), nic); });
    (rail == rails.end() ? rails.emplace_back() : *rail).push_back(nic);
  }
  for (std::vector<NicIndex>& rail : rails)
    std::ranges::stable_sort(
        rail, {}, [&](NicIndex nic) { return all[nic].plane.value_or(all[nic].port.value_or(0)); });
  return rails;
}

/// Spreads neighbouring GPUs over distant rails.
std::size_t first_rail(std::size_t dev, std::size_t rails, std::size_t per_gpu) {
  if (!std::has_single_bit(rails)) return dev * per_gpu % rails;
  std::size_t reversed = 0;
  for (std::size_t bit = 1; bit < rails; bit <<= 1)
    reversed = reversed << 1 | ((dev & bit) != 0 ? 1 : 0);
  return reversed;
}

bool are_within_merge_level(const Paths& paths, NicIndex a, NicIndex b) {
  const Graph& graph = paths.graph();
  const std::optional<PathClass> level = paths.settings().net_merge_level;
  const std::optional<LinkLayer> layer = graph.endpoints[a].link_layer;
  if (level == PathClass::loc || !paths.settings().ib_merge_nics ||
      layer != graph.endpoints[b].link_layer || layer == LinkLayer::socket ||
      layer == LinkLayer::slingshot)
    return false;
  if (adapter_of(graph, a) == adapter_of(graph, b))
    return paths.machine().nics[a].parent.pci.has_value();
  return level && route_through_host(graph, adapter_of(graph, a), adapter_of(graph, b), Acs::ignore)
                          .path_class <= *level;
}

/// Parses NCCL_NET_FORCE_MERGE: "a,b;c:1,d" gives two groups.
std::vector<std::vector<NicIndex>> forced_groups(const Paths& paths, ByNic<bool>& placed) {
  const ByNic<Nic>& nics = paths.machine().nics;
  const std::string list = paths.settings().net_force_merge.value_or("");
  std::vector<std::vector<NicIndex>> groups;
  for (const std::string_view group : split(list, ';')) {
    if (group.empty()) continue;
    groups.emplace_back();
    for (const std::string_view item : split(group, ',')) {
      const std::vector<std::string_view> parts = split(item, ':');
      const std::optional<NicIndex> nic = nics.find_if([&](const Nic& port) {
        return !placed[nics.index_of(port)] && port.name == parts[0] &&
               (parts.size() == 1 || port.port == parse_integer<int>(parts[1]));
      });
      if (!nic)
        throw Error(cite(paths.settings(), "NCCL_NET_FORCE_MERGE"),
                    quote(item) + " is not a port in use, or is named twice");
      placed[*nic] = true;
      groups.back().push_back(*nic);
    }
    std::ranges::sort(groups.back());
  }
  return groups;
}

}  // namespace

NicChoice Paths::local_nics(GpuIndex gpu) const {
  const std::vector<NicIndex> candidates =
      closest(machine_.nics.indices(), [&](NicIndex nic) { return gpu_to_nic(gpu, nic); });
  if (candidates.empty()) return {{}, "this host has no usable NIC"};

  const std::vector<std::vector<NicIndex>> rails = group_by_rail(*this, candidates);
  const std::size_t sharers = gpus_closest_to(*this, candidates.front()).size();
  const std::size_t per_gpu = std::min<std::size_t>(
      rails.size(), settings_.rails_per_gpu ? std::max(*settings_.rails_per_gpu, 1)
                                            : (rails.size() + sharers - 1) / sharers);
  const std::size_t first = first_rail(number(machine_.gpus[gpu].dev), rails.size(), per_gpu);

  NicChoice choice;
  for (std::size_t i = 0; i < per_gpu; ++i) {
    const std::vector<NicIndex>& rail = rails[(first + i) % rails.size()];
    choice.nics.insert(choice.nics.end(), rail.begin(), rail.end());
  }
  const Path path = gpu_to_nic(gpu, choice.nics.front());
  choice.reason =
      cat("the widest, then nearest, path: ", to_string(path.path_class), " at ", path.bandwidth);
  if (rails.size() > 1) {
    choice.reason += cat("; it takes ", per_gpu, " of ", rails.size(), " equal rails, ",
                         settings_.rails_per_gpu ? "by " + cite(settings_, "NCCL_NETDEVS_POLICY")
                                                 : "shared by " + count_of(sharers, "GPU"));
  }
  return choice;
}

std::vector<NetDevice> Paths::net_devices() const {
  ByNic<bool> placed(machine_.nics.size());
  std::vector<std::vector<NicIndex>> groups = forced_groups(*this, placed);
  for (const NicIndex first : placed.indices()) {
    if (placed[first]) continue;
    std::vector<NicIndex>& group = groups.emplace_back(1, first);
    for (const NicIndex other : placed.indices()) {
      if (other <= first || placed[other] ||
          std::ssize(group) == settings_.rccl.most_merged_ports ||
          !are_within_merge_level(*this, first, other))
        continue;
      placed[other] = true;
      group.push_back(other);
    }
  }
  std::vector<NetDevice> devices;
  for (std::vector<NicIndex>& ports : groups) {
    std::vector<std::string> names;
    Bandwidth speed;
    for (const NicIndex port : ports) {
      names.push_back(machine_.nics[port].name.value_or(""));
      speed.gb_per_s += speed_of(machine_.nics[port]).value_or(Bandwidth{}).gb_per_s;
    }
    devices.push_back({join(names, "+"), std::move(ports), speed});
  }
  return devices;
}

}  // namespace xtopo
