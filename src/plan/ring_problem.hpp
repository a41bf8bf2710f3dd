// Rings as a problem for src/solve. The vertices are the physical GPUs. With several hosts the
// network is the depot, with an arc to and from each GPU for each NIC, so that a ring from NIC to
// NIC is a tour like any other.
#pragma once

#include <optional>
#include <vector>

#include "plan/hop_table.hpp"
#include "solve/problem.hpp"

namespace xtopo {

/// The NICs by which one kind of ring may enter and leave the host.
struct RingEnds {
  std::vector<NicIndex> entries;
  std::vector<NicIndex> exits;
  bool operator==(const RingEnds&) const = default;
};

/// Which rings are wanted.
struct RingLimits {
  PathClass between_gpus = PathClass::sys;
  PathClass to_nics = PathClass::sys;
  bool one_rail = false;  ///< A ring must leave on the rail that it entered by.
  bool mirrored = false;  ///< Each tour stands for a ring and its reverse.
  /// If there are any, each is a group of the problem, and rings have no other ends.
  std::vector<RingEnds> ends = {};

  bool operator==(const RingLimits&) const = default;
};

struct RingProblem : solve::Problem {
  std::vector<NicIndex> arc_nics;  ///< By arc. Those at the depot come first.
  /// By resource. The one that has no link is the limit on indirect hops.
  std::vector<std::optional<LinkId>> resource_links;
};

/// It has no vertices if it is plain that there is no such ring.
RingProblem make_problem(const Paths& paths, HopTable& hops, const RingLimits& limits);

/// The ring that a tour stands for.
Channel ring_of(const Paths& paths, const HopTable& hops, const RingProblem& problem,
                const solve::Tour& tour);

inline PathClass class_of(const solve::Arc& arc) { return static_cast<PathClass>(arc.tier); }

}  // namespace xtopo
