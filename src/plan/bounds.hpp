// Bounds that need no search.
#pragma once

#include "xtopo/plan.hpp"

namespace xtopo {

/// Whether a rating is above a bound by more than rounding can explain.
bool exceeds(Bandwidth rating, Bandwidth bound);

/// `bound`, or `rating` if rounding has put that just above it. Throws std::logic_error if the
/// rating exceeds() the bound, since one of the two is then wrong.
Bandwidth bound_after_rounding(Bandwidth bound, Bandwidth rating);

/// Holds for any rings at all, whatever their paths and their order of partitions: each must leave
/// every GPU, and with several hosts it must leave the host.
Bound bound_by_wiring(const Paths& paths);

}  // namespace xtopo
