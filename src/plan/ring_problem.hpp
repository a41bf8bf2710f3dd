// Rings as a problem for src/solve. The vertices are the physical GPUs. With several hosts the
// network is the depot, with an arc to and from each GPU for each NIC, so that a ring from NIC to
// NIC is a tour like any other.
#pragma once

#include "plan/hop_table.hpp"
#include "solve/problem.hpp"

namespace xtopo {

/// Which rings are wanted.
struct RingLimits {
  PathClass between_gpus = PathClass::sys;
  PathClass to_nics = PathClass::sys;
  bool one_rail = false;  ///< A ring must leave on the rail that it entered by.
  bool mirrored = false;  ///< Each tour stands for a ring and its reverse.
};

struct RingProblem : solve::Problem {
  std::vector<std::optional<NicIndex>> arc_nics;  ///< By arc.
  std::vector<LinkId> resource_links;             ///< By resource.
};

RingProblem make_problem(const Graph& graph, const HopTable& hops, const RingLimits& limits);

inline PathClass class_of(const solve::Arc& arc) { return static_cast<PathClass>(arc.tier); }

}  // namespace xtopo
