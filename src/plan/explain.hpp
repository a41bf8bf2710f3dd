#pragma once

#include "plan/proof.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {

/// A proof in the user's terms.
Bound explain(const Paths& paths, const Hops& hops, const Problem& problem, const Proof& proof);

}  // namespace xtopo
