#pragma once

#include <span>

#include "solve/problem.hpp"

namespace xtopo::solve {

/// A tour of each of these groups, in their order, that together deliver `target` or come as close
/// as `steps` steps can find. Empty if some group has no tour.
Tours tours_of_groups(const Problem& problem, std::span<const int> groups, double target,
                      std::int64_t steps);

}  // namespace xtopo::solve
