#pragma once

#include "solve/problem.hpp"

namespace xtopo::solve {

enum class Sharing {
  none,   ///< n - 1 tours of n vertices, or n - 2 if n is even, with no arc in common.
  twice,  ///< 2 (n - 1) tours, which use every arc twice.
};

/// Walecki's construction for a full mesh. Each tour is followed by its reverse, and tours that
/// need a missing arc are left out.
Tours walecki_tours(const Problem& problem, Sharing sharing, std::size_t most);

/// The vertices in their own order, and then backwards, if the arcs are there.
Tours tours_in_order(const Problem& problem);

}  // namespace xtopo::solve
