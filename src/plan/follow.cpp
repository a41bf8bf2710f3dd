// Somebody's graph file as the plan of a job.
#include <algorithm>

#include "plan/channels.hpp"
#include "plan/rails.hpp"
#include "plan/trees.hpp"
#include "topo/text.hpp"
#include "xtopo/graph_file.hpp"

namespace xtopo {

Plan follow(const Paths& paths, const GraphFile& graphs, Plan plan) {
  GraphReview theirs = review(paths, graphs);
  if (!theirs.findings.empty())
    throw Error(theirs.findings.front().where, theirs.findings.front().message);

  const ChannelLimits limits(paths.settings());
  if (theirs.rings.size() > limits.most()) {
    theirs.rings.resize(limits.most());
    theirs.rating = rate_rings(paths, theirs.rings);
    theirs.swaps_on_odd_hosts = theirs.swaps_on_odd_hosts && limits.most() % 2 == 0;
  }
  if (theirs.rating) {
    if (theirs.rating->bandwidth.gb_per_s == 0)
      throw Error(graphs.file, "one of its rings has a hop with no path");
    plan.findings = shortfall_of(graphs, theirs.rating->bandwidth, plan.ring_rating.bandwidth);
    plan.ring_rating = *theirs.rating;
    plan.optimal = is_near(plan.ring_rating.bandwidth, plan.bound.bandwidth);
    plan.rings = std::move(theirs.rings);
    plan.crossing = theirs.swaps_on_odd_hosts  ? Crossing::mirrored
                    : crosses_nics(plan.rings) ? Crossing::unpaired
                                               : Crossing::none;
    plan.odd_rings = theirs.swaps_on_odd_hosts ? with_pairs_swapped(plan.rings) : plan.rings;
    plan.trees = make_trees(paths, plan.rings);
  }
  for (std::size_t i = 0; !theirs.trees.empty() && i < plan.trees.size(); ++i) {
    plan.trees[i] = theirs.trees[i % theirs.trees.size()];
    plan.trees[i].exit = plan.trees[i].entry;
  }
  plan.tree_rating = rate_trees(paths, plan.trees);
  const std::size_t distinct = plan.rings.size();
  repeat_channels(plan, distinct * std::min(limits.repeats(distinct), limits.most() / distinct));
  return plan;
}

Findings shortfall_of(const GraphFile& graphs, Bandwidth theirs, Bandwidth ours) {
  if (is_near(theirs, ours)) return {};
  return {{"graph-slow", Severity::note, graphs.file,
           cat("its rings deliver ", theirs, ", where ", ours, " is possible"),
           "write another with `xtopo plan --format graph-xml`",
           Bandwidth{ours.gb_per_s - theirs.gb_per_s}}};
}

}  // namespace xtopo
