// The one place where traffic is charged to wires. Rings, trees and graph files are all turned into
// hops and rated here. It shares nothing with the search, so it also checks the search's results.
#pragma once

#include <variant>

#include "xtopo/plan.hpp"

namespace xtopo {

/// Data that goes from one GPU to another, or between a GPU and a NIC.
struct Hop {
  using End = std::variant<GpuIndex, NicIndex>;
  End from;
  End to;
  double share = 1;  ///< Of one channel's data.
};

Path path_of(const Paths& paths, const Hop& hop);
/// "gpu0 to nic3".
std::string name_of(const Machine& machine, const Hop& hop);

/// Appends the hops of a ring that has no channel_fault().
void add_ring_hops(const Channel& ring, std::vector<Hop>& hops);

/// What `channels` channels deliver if together they make these hops: their number times the least,
/// over links, of capacity / load. It is 0 if a hop has no path.
Rating rate(const Paths& paths, std::span<const Hop> hops, std::size_t channels);

/// Why a channel is not a way through every GPU of the machine. Empty if it is one.
std::optional<std::string> channel_fault(const Paths& paths, const Channel& channel);

}  // namespace xtopo
