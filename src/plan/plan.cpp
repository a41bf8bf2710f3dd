// Assembles a plan: the rings, their arrangement across hosts, the trees and the channel count.
#include "xtopo/plan.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"
#include "plan/bounds.hpp"
#include "plan/channels.hpp"
#include "plan/rails.hpp"
#include "plan/ring_problem.hpp"
#include "plan/trees.hpp"
#include "plan/usable_nics.hpp"
#include "topo/finding_ids.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

void validate(const Paths& paths, const Plan& plan) {
  // rate_rings() has already validated `plan.rings`.
  for (const std::vector<Channel>* channels : {&plan.odd_rings, &plan.trees}) {
    for (const Channel& channel : *channels) {
      std::optional<std::string> fault = channel_fault(paths, channel);
      if (channel.entry.has_value() != (plan.hosts > 1)) fault = "its NICs do not fit the job";
      if (plan.ring_rating.moves_data() && plan.ring_rating.bandwidth == Bandwidth{})
        fault = "it has a hop with no path";
      if (fault) throw std::logic_error("xtopo planned an invalid channel: " + *fault);
    }
  }
}

}  // namespace

ChannelLimits limits_for(const Paths& paths) {
  const bool is_pod = !paths.machine().cpus.empty() && pod_host(paths.machine(), {});
  return ChannelLimits(paths.settings(),
                       is_pod && paths.job().hosts > 1 ? kMostRingsBetweenHosts : kDefaultRings);
}

Plan plan_domain(const Paths& paths, std::size_t most_channels) {
  return plan_over(paths, paths.job().hosts > 1 ? usable_nics(paths) : std::vector<NicIndex>{},
                   limits_for(paths).at_most(most_channels));
}

Plan plan_over(const Paths& paths, const std::vector<NicIndex>& nics, const ChannelLimits& limits,
               bool one_rail) {
  Plan plan;
  plan.hosts = paths.job().hosts;
  if (paths.machine().gpus.empty()) throw NoRing("plan", "there is no ring: no GPU is visible");
  if (plan.hosts > 1 && paths.machine().nics.empty()) {
    throw NoRing("plan", cat("there is no ring over ", plan.hosts,
                             " hosts: every GPU is cut off, as the host has no usable NIC"));
  }

  HopRouter router(paths);
  const std::vector<std::size_t> counts = limits.allowed_counts();
  RingChoice choice = choose_rings(router, nics, counts, one_rail);
  plan.rings = std::move(choice.rings);
  plan.findings = std::move(choice.findings);
  plan.ring_rating = rate_rings(router, plan.rings);
  const Bandwidth crossing = plan.ring_rating.bandwidth;
  arrange_for_odd_hosts(paths, plan, counts.back());
  if (!is_near(plan.ring_rating.bandwidth, crossing)) {
    // The rings lose bandwidth on some host, so rings that never change rail may do better.
    try {
      Plan kept = plan_over(paths, nics, limits, true);
      if (kept.ring_rating.bandwidth >= plan.ring_rating.bandwidth) plan = std::move(kept);
    } catch (const NoRing&) {
      if (plan.rings.empty()) throw;
    }
    plan.findings = {{"search-budget", Severity::note, "plan",
                      cat("the search found no better rings whose hops between hosts all keep to "
                          "their rails; rings that change rail deliver ",
                          crossing),
                      "if the network joins its rails, unset NCCL_CROSS_NIC"}};
  }
  plan.bound = std::move(choice.bound);
  plan.bound.bandwidth = bound_after_rounding(plan.bound.bandwidth, plan.ring_rating.bandwidth);
  plan.optimal = is_near(plan.ring_rating.bandwidth, plan.bound.bandwidth);
  plan.trees = make_trees(paths, plan.rings);
  rate_trees(router, plan);
  validate(paths, plan);

  repeat_channels(plan, plan.rings.size() * limits.repeats(plan.rings.size()));
  return plan;
}

std::optional<Plan> plan_if_possible(const Paths& paths) try {
  return plan_domain(paths);
} catch (const NoRing&) {
  return {};
}

const std::vector<Channel>& slowest_rings(const Paths& paths, const Plan& plan) {
  const std::vector<Channel>* slowest = &plan.rings;
  for (const std::vector<Channel>* rings :
       {&plan.odd_rings, &plan.closing_rings.front(), &plan.closing_rings.back()}) {
    if (!rings->empty() && !std::ranges::is_permutation(*rings, *slowest) &&
        rate_rings(paths, *rings).bandwidth < rate_rings(paths, *slowest).bandwidth)
      slowest = rings;
  }
  return *slowest;
}

void rate_again(const Paths& paths, Plan& plan) {
  HopRouter router(paths);
  plan.ring_rating = rate_rings(router, slowest_rings(paths, plan));
  // The rings may now use NICs that the bound left out.
  if (exceeds(plan.ring_rating.bandwidth, plan.bound.bandwidth))
    plan.bound = bound_by_wiring(paths);
  plan.bound.bandwidth = bound_after_rounding(plan.bound.bandwidth, plan.ring_rating.bandwidth);
  plan.optimal = is_near(plan.ring_rating.bandwidth, plan.bound.bandwidth);
  rate_trees(router, plan);
}

}  // namespace xtopo
