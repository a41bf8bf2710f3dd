#include "plan/follow.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "plan/bounds.hpp"
#include "plan/channels.hpp"
#include "plan/rails.hpp"
#include "plan/trees.hpp"
#include "plan/usable_nics.hpp"
#include "topo/finding_ids.hpp"
#include "topo/loss.hpp"

namespace xtopo {
namespace {

/// Whether a ring passes through all of each GPU's partitions, in order, before it leaves that GPU.
bool keeps_partitions_in_order(const Machine& machine, const Channel& ring) {
  std::size_t visits = 1;
  for (std::size_t i = 1; i < ring.gpus.size(); ++i) {
    const Gpu& from = machine.gpus[ring.gpus[i - 1]];
    const Gpu& to = machine.gpus[ring.gpus[i]];
    if (from.pci != to.pci || from.partition > to.partition) ++visits;
  }
  return visits == physical_gpus(machine).size();
}

}  // namespace

Bound bound_for(const Paths& paths, const Plan& plan, const std::vector<Channel>& rings) {
  const Rating rating = rate_rings(paths, rings);
  const std::vector<NicIndex> nics = usable_nics(paths);
  const auto is_usable = [&](std::optional<NicIndex> nic) {
    return !nic || std::ranges::count(nics, *nic) > 0;
  };
  const bool was_searched = std::ranges::all_of(rings, [&](const Channel& ring) {
    return is_usable(ring.entry) && is_usable(ring.exit) &&
           keeps_partitions_in_order(paths.machine(), ring) &&
           (!ring.entry ||
            can_talk(paths.graph().endpoints[*ring.entry], paths.graph().endpoints[*ring.exit]));
  });
  Bound bound = was_searched ? plan.bound : bound_by_wiring(paths);
  bound.bandwidth = bound_after_rounding(bound.bandwidth, rating.bandwidth);
  return bound;
}

Plan follow(const Paths& paths, GivenChannels given, Plan plan) {
  const ChannelLimits limits(paths.settings());
  if (given.rings.size() > limits.most()) {
    given.rings.resize(limits.most());
    given.swaps_on_odd_hosts = given.swaps_on_odd_hosts && limits.most() % 2 == 0;
  }
  if (!given.rings.empty()) {
    const Rating rating = rate_rings(paths, given.rings);
    plan.findings = shortfall_of(given.origin, rating.bandwidth, plan.ring_rating.bandwidth);
    plan.bound = bound_for(paths, plan, given.rings);
    plan.ring_rating = rating;
    plan.optimal = is_near(plan.ring_rating.bandwidth, plan.bound.bandwidth);
    plan.rings = std::move(given.rings);
    plan.crossing = given.swaps_on_odd_hosts              ? Crossing::mirrored
                    : any_changes_rail(paths, plan.rings) ? Crossing::unpaired
                                                          : Crossing::none;
    plan.odd_rings = given.swaps_on_odd_hosts ? with_pairs_swapped(plan.rings) : plan.rings;
    plan.closing_rings = {};

    plan.trees = make_trees(paths, plan.rings);
  }
  for (std::size_t i = 0; !given.trees.empty() && i < plan.trees.size(); ++i) {
    plan.trees[i] = given.trees[i % given.trees.size()];
    plan.trees[i].exit = plan.trees[i].entry;
  }
  HopRouter router(paths);
  rate_trees(router, plan);
  const std::size_t distinct = plan.rings.size();
  repeat_channels(plan, distinct * std::min(limits.repeats(distinct), limits.most() / distinct));
  return plan;
}

Findings shortfall_of(const std::string& origin, Bandwidth theirs, Bandwidth ours) {
  if (is_near(theirs, ours)) return {};
  return {{"graph-slow", severity_of_loss(theirs, ours), origin,
           cat("its rings deliver ", theirs, ", where ", ours, " is possible"),
           "write another with `xtopo plan --format graph-xml`", ours - theirs}};
}

}  // namespace xtopo
