// Hosts that differ each plan for themselves, and must then run the same channels.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "xtopo/plan.hpp"

namespace xtopo {

/// What a host would run if all were like it.
struct Offer {
  Bandwidth bandwidth;
  std::uint32_t channels = 0;
  std::uint32_t most = 0;  ///< NCCL_MAX_NCHANNELS, or 0.
};

/// If the limits allow, a count at which every host repeats its own channels whole, and loses
/// nothing. Else the largest that suits the slowest host.
std::size_t common_channel_count(std::span<const Offer> offers);

/// `plan` with `count` channels: repeated if they divide it, else planned again.
Plan with_channel_count(const Paths& paths, Plan plan, std::size_t count);

/// Ports of different hosts that are taken to be on one rail have the same.
using Rail = std::uint16_t;
Rail rail_of(const Machine& machine, const Nic& nic);

struct RailMatch {
  std::vector<std::size_t> order;  ///< For each channel of the job, which of the host's own to run.
  bool perfect = true;
};
/// Lets as many channels as possible enter a host on the rail that is `wanted`.
RailMatch match_rails(std::span<const Rail> wanted, std::span<const Rail> entries);

}  // namespace xtopo
