// Which NICs a GPU uses, and whether it sends through a peer.
#include <algorithm>
#include <bit>
#include <set>

#include "base/text.hpp"
#include "graph/policy.hpp"
#include "topo/architecture.hpp"
#include "topo/device_name.hpp"

namespace xtopo {
namespace {

/// Those of `devices` whose path is best. Here bandwidth comes before class, which is the opposite
/// of routing.
template <typename Index>
std::vector<Index> closest(IndexRange<Index> devices, auto path_of) {
  std::vector<Index> best;
  std::pair best_score(0.0, PathClass::loc);
  for (const Index i : devices) {
    const Path path = path_of(i);
    const std::pair score(-path.bandwidth.gb_per_s, path.path_class);
    if (score < best_score) best.clear();
    if (score <= best_score) best.push_back(i);
    best_score = std::min(best_score, score);
  }
  return best;
}

std::vector<GpuIndex> gpus_closest_to(const Paths& paths, NicIndex nic) {
  return closest(paths.machine().gpus.indices(),
                 [&](GpuIndex gpu) { return paths.gpu_to_nic(gpu, nic); });
}

/// Groups NICs by their `rail`, or else by adapter, in order of first appearance. Each group is
/// ordered by plane, and has one NIC for each physical port.
std::vector<std::vector<NicIndex>> group_by_rail(const Paths& paths,
                                                 const std::vector<NicIndex>& nics) {
  const ByNic<Nic>& all = paths.machine().nics;
  const Graph& graph = paths.graph();
  const auto adapter = [&](NicIndex nic) {
    return graph.links[graph.nodes[graph.nic_nodes[nic]].up.value()].to;
  };
  const auto belong_together = [&](NicIndex a, NicIndex b) {
    if (all[a].rail || all[b].rail) return all[a].rail == all[b].rail;
    return all[a].guid && all[a].guid == all[b].guid && adapter(a) == adapter(b);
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

/// Empty if PXN is on; else why it is off.
std::optional<std::string> why_pxn_is_off(const Paths& paths, const Gpu& gpu) {
  const Settings& settings = paths.settings();
  if (settings.pxn_disable == true) return "disabled by " + cite(settings, "NCCL_PXN_DISABLE");
  if (settings.p2p_pxn_level == 0) return "disabled by " + cite(settings, "NCCL_P2P_PXN_LEVEL");
  if (settings.pxn_disable == false) return {};

  const std::int64_t ranks =
      paths.job().ranks ? *paths.job().ranks : paths.job().hosts * std::ssize(paths.machine().gpus);
  const int least = architecture_of(gpu).pxn_from_ranks;
  if (least == 0) return "off by default on this GPU";
  if (ranks < least) return cat("off by default below ", least, " ranks");
  return {};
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

PxnDecision Paths::pxn(GpuIndex gpu, NicIndex nic) const {
  if (auto reason = why_pxn_is_off(*this, machine_.gpus[gpu])) return {{}, std::move(*reason)};
  const Policy policy(*this);
  if (settings_.p2p_pxn_level == 1 && policy.gdr(gpu, nic, Direction::send).allowed) {
    return {{}, "not needed, under " + cite(settings_, "NCCL_P2P_PXN_LEVEL")};
  }

  const Path own = gpu_to_nic(gpu, nic);
  const PathClass reach = settings_.pxn_c2c ? PathClass::p2c : PathClass::pxb;
  std::string obstacle = "this rank cannot reach the NIC";
  if (own.path_class == PathClass::dis) return {{}, obstacle};
  const std::vector<GpuIndex> relays = gpus_closest_to(*this, nic);
  if (std::ranges::any_of(relays, [&](GpuIndex relay) {
        return graph_.gpu_nodes[relay] == graph_.gpu_nodes[gpu];
      })) {
    return {{}, "no GPU is closer to the NIC than this one"};
  }
  for (const GpuIndex relay : relays) {
    const std::string name = to_string(device_name(machine_, relay));
    const Path onward = gpu_to_nic(relay, nic);
    if (onward.path_class > reach || !policy.gdr(relay, nic, Direction::send).allowed) {
      obstacle =
          cat("the NIC's own GPU, ", name, ", has no GPUDirect to it within ", to_string(reach));
    } else if (gpu_to_gpu(gpu, relay).path_class > PathClass::xgmi) {
      obstacle = cat("the NIC's own GPU, ", name, ", is not an XGMI peer");
    } else if (onward.bandwidth <= own.bandwidth && own.path_class <= PathClass::pxn) {
      obstacle = cat("the NIC's own GPU, ", name, ", offers no more bandwidth");
    } else {
      return {relay, cat(name, " is an XGMI peer, and ", to_string(onward.path_class),
                         " from the NIC at ", onward.bandwidth)};
    }
  }
  return {{}, obstacle};
}

}  // namespace xtopo
