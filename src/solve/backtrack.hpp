// Fits tours within quotas by plain backtracking, one arc at a time. A step is far cheaper than
// rerouting a tour, and where nearly every resource must be full, as in a small mesh, the quotas
// cut off wrong turns at once.
#pragma once

#include <span>
#include <vector>

#include "solve/proof.hpp"

namespace xtopo::solve {

/// `count` tours within the quotas, or none if `steps` steps do not find them. A tour that leaves
/// the rest no room by one of the `proofs` is taken back at once.
Tours tours_by_backtracking(const Problem& problem, std::span<const Proof> proofs,
                            std::vector<int> quota, std::size_t count, std::int64_t steps);

}  // namespace xtopo::solve
