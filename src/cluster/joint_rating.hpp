// What unlike hosts deliver in one job. It takes the steps that a job's hosts take when they set
// up, but once for each kind of host.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "cluster/fleet.hpp"
#include "plan/job_rails.hpp"

namespace xtopo {

/// A kind of host, planned as if all the hosts of the job were like it.
struct PlannedKind {
  std::string name;  ///< Of one such host, for messages.
  Paths paths;
  bool is_fixed = false;  ///< It follows a graph file.
  std::optional<Plan> plan = {};
  std::string failure = {};  ///< Why it has no plan.

  [[nodiscard]] Bandwidth alone() const { return plan ? plan->job_bandwidth : Bandwidth{}; }
};

PlannedKind plan_kind(const HostKind& kind, std::string name, Job job);

struct JointRating {
  Bandwidth bandwidth = {};  ///< 0 if the job would not start.
  std::size_t limiting = 0;  ///< The position of the kind that sets it.
  std::string failure = {};  ///< Why the job would not start.
};

/// `kinds` are in the order of their first hosts in the job. There must be at least one.
JointRating rate_together(std::span<const PlannedKind* const> kinds);

}  // namespace xtopo
