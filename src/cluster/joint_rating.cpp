#include "cluster/joint_rating.hpp"

#include <algorithm>

#include "check/graph_review.hpp"
#include "plan/follow.hpp"

namespace xtopo {

PlannedKind plan_kind(const HostKind& kind, std::string name, Job job) {
  PlannedKind planned{std::move(name), Paths(kind.machine, kind.settings, job),
                      kind.graph_file.has_value()};
  try {
    Plan plan = make_plan(planned.paths);
    if (kind.graph_file)
      plan = follow(planned.paths, channels_of(planned.paths, *kind.graph_file), plan);
    planned.plan = std::move(plan);
  } catch (const Error& error) {
    planned.failure = error.what();
  }
  return planned;
}

JointRating rate_together(std::span<const PlannedKind* const> kinds) {
  std::vector<HostOffer> offers;
  std::vector<Bandwidth> alone;
  for (const PlannedKind* kind : kinds) {
    if (!kind->plan) return {{}, offers.size(), kind->failure};
    offers.push_back(make_offer(kind->paths, *kind->plan, kind->is_fixed));
    alone.push_back(kind->alone());
  }
  if (kinds.size() == 1) return {alone.front()};

  std::size_t at = 0;
  try {
    require_common_network(offers, [&](std::size_t kind) {
      at = std::max(at, kind);
      return kinds[kind]->name;
    });
    std::vector<Bandwidth> in_job;
    for (const RailUse use : {RailUse::fastest, RailUse::even}) {
      at = deciding_offer(offers);
      const RailPattern pattern =
          decide_rails(kinds[at]->paths, *kinds[at]->plan, kinds[at]->is_fixed, offers, use);
      std::vector<Bandwidth> tried;
      for (at = 0; at < kinds.size(); ++at)
        tried.push_back(
            plan_to_rails(kinds[at]->paths, *kinds[at]->plan, kinds[at]->is_fixed, pattern)
                .job_bandwidth);
      if (in_job.empty() || std::ranges::min(tried) > std::ranges::min(in_job))
        in_job = std::move(tried);
      if (is_near(std::ranges::min(in_job), pattern.bandwidth)) break;
    }
    return {std::ranges::min(in_job), limiting_host(alone, in_job).value_or(0)};
  } catch (const Error& error) {
    return {{}, at, error.what()};
  }
}

}  // namespace xtopo
