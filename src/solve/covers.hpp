// Tours for large sparse graphs, where a depth-first search gets lost.
//
// A cover gives each vertex one arc out and one in, so it is a set of cycles, and a matching finds
// one quickly. Two covers can trade the arcs of an alternating cycle and still be covers, with the
// same load between them. Such trades, and some with unused arcs, are made at random, and kept if
// they leave no more cycles than before, until each cover is one tour.
#pragma once

#include <vector>

#include "solve/problem.hpp"

namespace xtopo::solve {

/// `count` tours within the quotas, or none.
Tours tours_from_covers(const Problem& problem, const std::vector<int>& quota, std::size_t count,
                        Budget& budget);

}  // namespace xtopo::solve
