// Fits tours within quotas by plain backtracking, one arc at a time. A step is far cheaper than
// rerouting a tour, and where nearly every resource must be saturated, as in a small mesh, the
// quotas prune bad branches early.
#pragma once

#include <vector>

#include "solve/problem.hpp"

namespace xtopo::solve {

/// Returns `count` tours within the quotas, or none if `steps` steps do not find them.
Tours tours_by_backtracking(const Problem& problem, std::vector<int> quota, std::size_t count,
                            std::int64_t steps);

}  // namespace xtopo::solve
