// Keeps a ring on one rail between hosts: the ring must enter each host on the rail by which it
// left the previous host.
#pragma once

#include "xtopo/plan.hpp"

namespace xtopo {

/// The rail of each channel between two hosts.
struct RailPattern {
  std::vector<Endpoint> first;        ///< Into hosts 0, 2, 4...
  std::vector<Endpoint> second = {};  ///< Into the others.
  std::vector<Endpoint> last = {};    ///< Into the last of an odd number. Empty if that is `first`.
  /// Hops may change rail, so `first` gives only the network of each channel.
  bool crosses = false;

  bool operator==(const RailPattern&) const = default;
};

/// An endpoint with only what other hosts can compare.
constexpr Endpoint portable(Endpoint endpoint) {
  endpoint.host = 0;
  endpoint.port = {};
  return endpoint;
}

/// The ring in reverse, with entry and exit swapped. Partitions keep their order within each GPU.
Channel reversed(const Paths& paths, const Channel& ring);

/// Reorders the rings into pairs whose NICs and end GPUs are swapped. False if that is impossible.
bool pair_up(const Paths& paths, std::vector<Channel>& rings);

/// Whether a ring's entry and exit NICs are on different rails.
bool changes_rail(const Paths& paths, const Channel& ring);
bool any_changes_rail(const Paths& paths, const std::vector<Channel>& rings);

/// What odd hosts run under Crossing::mirrored. There must be an even number of rings.
std::vector<Channel> with_pairs_swapped(std::vector<Channel> rings);

/// The rails that a plan for several hosts uses.
RailPattern pattern_of(const Paths& paths, const Plan& plan);

/// Hosts alternate between rails a->b and b->a, so the last two of an odd number must together go
/// from b to a. This sets `last` to a third rail between them, where the pattern has one to spare.
void close_odd_ring(RailPattern& pattern);

/// The plan with rings that follow `pattern` on every host, and deliver `target` or the most that
/// the search finds. Only the rings and `ring_rating` change. Empty if some channel has no ring.
std::optional<Plan> with_pattern(const Paths& paths, Plan plan, const RailPattern& pattern,
                                 Bandwidth target);

/// `on_rails` is 0 if it is not known.
Finding crossing_note(Bandwidth on_rails, Bandwidth crossing);

/// Sets `crossing`, `odd_rings` and `closing_rings` from `rings`. If keeping to the rails costs
/// bandwidth, hops between hosts change rail. Under NCCL_CROSS_NIC=0 `ring_rating` falls instead,
/// to 0 if no such rings exist, and the rings may be repeated up to `most_rings`.
void arrange_for_odd_hosts(const Paths& paths, Plan& plan, std::size_t most_rings);

}  // namespace xtopo
