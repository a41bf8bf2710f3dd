// Groups the hosts of a large pod, so that `show` and `draw` can give like hosts once.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "xtopo/paths.hpp"

namespace xtopo {

/// Hosts are known by their numbers, as in "host3:gpu0".
struct Rack {
  struct LikeHosts {
    std::vector<int> hosts;   ///< Ascending.
    Machine first;            ///< The first of them, on its own.
    std::string differences;  ///< A sentence on how they differ from the usual host, if they do.
  };
  struct PodFabric {
    NodeId node{};  ///< In the graph of the whole pod.
    std::set<int> hosts = {};
    std::size_t gpus = 0;
  };

  /// The first is the usual host: the commonest kind that has a visible GPU.
  std::vector<LikeHosts> kinds;
  std::vector<PodFabric> fabrics;
  std::size_t hosts = 0;
};

/// Empty if the machine has few enough hosts to show them all. `paths` must be those of `machine`.
std::optional<Rack> rack_of(const Machine& machine, const Paths& paths);

/// "72 GPUs on hosts 0-17"
std::string members_text(const Rack::PodFabric& fabric);

}  // namespace xtopo
