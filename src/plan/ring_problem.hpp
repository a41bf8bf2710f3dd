// Ring search as a problem for src/solve. The vertices are the physical GPUs. With several hosts
// the network is the depot, with an arc to and from each GPU for each NIC, so that a ring from NIC
// to NIC is an ordinary tour.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/hop_table.hpp"
#include "solve/proof.hpp"

namespace xtopo {

/// The NICs by which one kind of ring may enter and leave the host.
struct RingEnds {
  std::vector<NicIndex> entries;
  std::vector<NicIndex> exits;
  bool operator==(const RingEnds&) const = default;
};

/// Constraints on the rings to search for.
struct RingLimits {
  PathClass between_gpus = PathClass::sys;
  PathClass to_nics = PathClass::sys;
  bool one_rail = false;  ///< A ring must leave on the rail that it entered by.
  bool mirrored = false;  ///< Each tour stands for a ring and its reverse.
  /// If not empty, each element is one arc group of the problem, and rings may use no other NICs.
  std::vector<RingEnds> ends = {};

  bool operator==(const RingLimits&) const = default;
};

struct RingProblem : solve::Problem {
  std::vector<NicIndex> arc_nics;  ///< By arc, for the depot's arcs, which come first.
  /// By resource. The resource with no link represents indirect_limit().
  std::vector<std::optional<LinkId>> resource_links;
};

/// The problem has no vertices if a quick check shows that no ring meets the limits.
RingProblem make_problem(const Paths& paths, HopTable& hops, const RingLimits& limits);

Channel ring_of(const Paths& paths, const HopTable& hops, const RingProblem& problem,
                const solve::Tour& tour);

/// Converts a solver proof to a Bound, with its links and a sentence for the user.
Bound explain(const Paths& paths, const HopTable& hops, const RingProblem& problem,
              const solve::Proof& proof);

struct RingChoice {
  std::vector<Channel> rings;
  Bound bound;
  Findings findings;  ///< Why the rings fall short of the bound, if they do.
};

/// Chooses the rings with the most bandwidth. Within 1% of that, it prefers better path classes,
/// then rings that leave by their entry NIC, then fewer rings. `counts` lists the allowed numbers
/// of rings, ascending from 1. With `one_rail`, every ring leaves on the rail that it entered by.
RingChoice choose_rings(HopRouter& router, std::vector<NicIndex> nics,
                        const std::vector<std::size_t>& counts, bool one_rail);

/// Returns one ring for each of `ends`, in order, or none. Together the rings deliver `target`, or
/// the most that the search finds. It skips the search if repeating `existing` is enough.
std::vector<Channel> rings_with_ends(const Paths& paths, const std::vector<RingEnds>& ends,
                                     Bandwidth target, std::span<const Channel> existing = {});

}  // namespace xtopo
