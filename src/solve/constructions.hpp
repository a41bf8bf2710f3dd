// Ways to build tours without the TourFinder's branch and bound.
#pragma once

#include <vector>
#include "solve/problem.hpp"

namespace xtopo::solve {

enum class Sharing {
  none,   ///< n - 1 tours of n vertices, or n - 2 if n is even, with no arc in common.
  twice,  ///< 2 (n - 1) tours, which use every arc twice.
};

/// Walecki's construction for a full mesh. Each tour is followed by its reverse, and tours that
/// need a missing arc are left out.
Tours walecki_tours(const Problem& problem, Sharing sharing, std::size_t most);

/// The tour in vertex order and its reverse. A tour that needs a missing arc is left out.
Tours tours_in_order(const Problem& problem);

/// Returns `count` tours within the quotas, or none, by merging the cycles of cycle covers.
Tours tours_from_covers(const Problem& problem, const std::vector<int>& quota, std::size_t count,
                        Budget& budget);

/// Returns `count` tours within the quotas, or none if `steps` steps do not find them.
Tours tours_by_backtracking(const Problem& problem, std::vector<int> quota, std::size_t count,
                            std::int64_t steps);

}  // namespace xtopo::solve
