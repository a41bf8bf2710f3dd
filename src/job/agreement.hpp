// Hosts that differ each plan for themselves, and must then run the same number of channels.
#pragma once

#include "job/rank_table.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {

/// What a host would run if all were like it.
struct ChannelOffer {
  Bandwidth bandwidth;
  std::uint32_t channels = 0;
  std::uint32_t most = 0;  ///< NCCL_MAX_NCHANNELS, or 0.
};

/// Gathers every rank's offer. If the limits allow, the result is a count at which every host
/// repeats its own channels whole, and loses nothing. Otherwise it is the largest that suits the
/// slowest host.
std::size_t agree_on_channels(Exchange& exchange, const RankTable& ranks, const Plan& plan,
                              const Settings& settings);

}  // namespace xtopo
