// A whole plan: rings, their place between hosts, trees, and the number of channels.
#include "xtopo/plan.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"
#include "plan/bounds.hpp"
#include "plan/channels.hpp"
#include "plan/rails.hpp"
#include "plan/rings.hpp"
#include "plan/trees.hpp"
#include "plan/usable_nics.hpp"

namespace xtopo {
namespace {

void validate(const Paths& paths, const Plan& plan) {
  // Rating the rings has checked those.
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

Plan make_plan(const Paths& paths) {
  return plan_over(paths, paths.job().hosts > 1 ? usable_nics(paths) : std::vector<NicIndex>{},
                   ChannelLimits(paths.settings()));
}

Plan plan_over(const Paths& paths, std::vector<NicIndex> nics, const ChannelLimits& limits) {
  Plan plan;
  plan.hosts = paths.job().hosts;
  if (paths.machine().gpus.empty()) throw Error("plan", "there is no ring: no GPU is visible");
  if (plan.hosts > 1 && paths.machine().nics.empty()) {
    throw Error("plan", cat("there is no ring over ", plan.hosts,
                            " hosts: every GPU is cut off, as the host has no usable NIC"));
  }

  Charger charger(paths);
  RingChoice choice = choose_rings(charger, std::move(nics), limits.allowed_counts());
  plan.rings = std::move(choice.rings);
  plan.bound = std::move(choice.bound);
  plan.findings = std::move(choice.findings);
  plan.ring_rating = rate_rings(charger, plan.rings);
  plan.optimal = is_near(plan.ring_rating.bandwidth, plan.bound.bandwidth);
  plan.bound.bandwidth = bound_after_rounding(plan.bound.bandwidth, plan.ring_rating.bandwidth);
  arrange_for_odd_hosts(paths, plan);
  plan.trees = make_trees(paths, plan.rings);
  rate_trees(charger, plan);
  validate(paths, plan);

  repeat_channels(plan, plan.rings.size() * limits.repeats(plan.rings.size()));
  return plan;
}

void rate_again(const Paths& paths, Plan& plan) {
  Charger charger(paths);
  plan.ring_rating = rate_rings(charger, plan.rings);
  plan.job_bandwidth = plan.ring_rating.bandwidth;
  for (const std::vector<Channel>* rings :
       {&plan.odd_rings, &plan.closing_rings.front(), &plan.closing_rings.back()}) {
    if (!rings->empty())
      plan.job_bandwidth = std::min(plan.job_bandwidth, rate_rings(charger, *rings).bandwidth);
  }
  // The rings may now use NICs that the bound left out.
  if (exceeds(plan.ring_rating.bandwidth, plan.bound.bandwidth))
    plan.bound = bound_by_wiring(paths);
  plan.bound.bandwidth = bound_after_rounding(plan.bound.bandwidth, plan.ring_rating.bandwidth);
  plan.optimal = is_near(plan.ring_rating.bandwidth, plan.bound.bandwidth);
  rate_trees(charger, plan);
}

}  // namespace xtopo
