// Ordering a host's channels so that each stays on the rail by which it left the host before.
#pragma once

#include <span>
#include <vector>

#include "topo/endpoint.hpp"

namespace xtopo {

struct RailMatch {
  std::vector<std::size_t> order;  ///< For each channel of the job, which of the host's own to run.
  bool perfect = true;
};
/// Lets as many channels as possible enter a host on the rail that is `wanted`.
RailMatch match_rails(std::span<const RailTag> wanted, std::span<const RailTag> entries);

}  // namespace xtopo
