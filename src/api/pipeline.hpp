// A job's set-up, as one rank goes through it.
#pragma once

#include "api/local_view.hpp"
#include "exchange/joined_plan.hpp"
#include "exchange/peers.hpp"

namespace xtopo {

/// What a rank knows once its job is set up.
struct JobState {
  Rank rank;
  LocalView local;
  Paths paths;
  Plan plan;
  JoinedPlan job;
  RouteTable routes;
  Findings limiting_findings;
  std::vector<Rank> parent_ranks = {};  ///< Only after a split by colour.
};

/// Every rank of the group calls this. If any step throws on one rank, including `find_local_view`,
/// it throws on all.
JobState set_up(const Group& group, const std::function<LocalView()>& find_local_view);

}  // namespace xtopo
