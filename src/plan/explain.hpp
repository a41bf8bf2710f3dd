#pragma once

#include "plan/ring_problem.hpp"
#include "solve/proof.hpp"

namespace xtopo {

/// A proof in the user's terms.
Bound explain(const Paths& paths, const HopTable& hops, const RingProblem& problem,
              const solve::Proof& proof);

}  // namespace xtopo
