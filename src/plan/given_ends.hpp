// Rings whose NICs are already decided, by the rails that the job's channels must keep to.
#pragma once

#include <span>
#include <vector>

#include "plan/ring_problem.hpp"

namespace xtopo {

/// A ring for each of `ends`, in their order, that together deliver `target` or come as close as it
/// can find. If `at_hand`, repeated, has such rings, it does not search. Empty if there are none.
std::vector<Channel> rings_with_ends(const Paths& paths, const std::vector<RingEnds>& ends,
                                     Bandwidth target, std::span<const Channel> at_hand = {});

}  // namespace xtopo
