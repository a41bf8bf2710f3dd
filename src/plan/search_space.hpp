#pragma once

#include "plan/ring_problem.hpp"
#include "solve/tour_finder.hpp"

namespace xtopo {

/// The rings that may be planned, and one of them.
struct SearchSpace {
  RingLimits limits;
  RingProblem problem;
  solve::Tour tour;
  PathClass best_between_gpus = PathClass::loc;  ///< Below the limit only if it is NVB.
  bool certain = true;  ///< False if a search for a ring of a better class gave up.
};

/// Between GPUs, the best class at which a ring exists; if that is NVB, which only borrows other
/// links, any class. To NICs, the best class at which every NIC has a GPU or every GPU has a NIC,
/// loosened until a ring exists. Throws Error, naming what is cut off, if there is no ring at all.
SearchSpace find_search_space(const Paths& paths, const HopTable& hops, solve::Budget& budget);

/// The classes that hops have, best first, up to `worst`.
std::vector<PathClass> classes_between_gpus(const HopTable& hops, PathClass worst);
std::vector<PathClass> classes_to_nics(const HopTable& hops, PathClass worst);

}  // namespace xtopo
