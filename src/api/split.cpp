#include "api/pipeline.hpp"

#include <stdexcept>

#include "exchange/siblings.hpp"

namespace xtopo {
namespace {

LocalView inherited_from(const JobState& parent) {
  // The graph file and the dumps are those of the whole job.
  LocalView local{.settings = parent.local.settings,
                  .machine = parent.local.machine,
                  .host = parent.local.host};
  local.settings.topo_dump_file = local.settings.graph_dump_file = std::nullopt;
  local.most_channels = parent.job.summary().channels_to_run;
  return local;
}

/// Adds up what the ranks of the parent's domain give.
ByLink<double> total_demand(Exchange& exchange, const JobState& parent, const ByLink<double>& own) {
  const Rows rows = exchange.gather_among(parent.job.ranks().members_with(parent.rank),
                                          std::as_bytes(std::span(own.begin(), own.end())));
  ByLink<double> total(own.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const LinkId link : total.indices())
      total[link] += rows.get<double>(row, static_cast<std::size_t>(link) * sizeof(double));
  }
  return total;
}

}  // namespace

JobState set_up_child(const JobState& parent, const Group& group) {
  return set_up(group, [&] { return inherited_from(parent); });
}

std::optional<JobState> set_up_siblings(const JobState& parent, const Group& group, int colour,
                                        int key) {
  Exchange exchange(group);
  exchange.attempt([&] {
    if (group.rank != parent.rank || group.ranks != parent.job.ranks().ranks())
      throw std::invalid_argument("a split by colour needs the parent's group");
  });
  const std::vector<Rank> ranks = ranks_of_colour(exchange, colour, key);

  // Each new job plans as if it had the wires to itself.
  std::optional<JobState> child;
  const ByLink<double> nothing(parent.paths.graph().links.size());
  ByLink<double> demand = nothing;
  set_up_children(exchange, ranks, [&](Group own_group) {
    own_group.report = group.report;
    child = set_up_child(parent, own_group);
    demand = demand_on(parent.paths, child->paths, child->plan);
  });

  // Then the jobs on each host compare their loads, and those that share a wire are rated again.
  LocalView local;
  exchange.attempt([&] {
    const bool is_first_of_domain = child && child->job.member_of(child->rank) == 0;
    const ByLink<double> total =
        total_demand(exchange, parent, is_first_of_domain ? demand : nothing);
    local = inherited_from(parent);
    if (child) local.share_of_links = share_of_links(parent.paths, child->paths, demand, total);
  });
  std::span<const Rank> rated_again;
  if (any_says(exchange, ranks, local.share_of_links.has_value())) rated_again = ranks;
  // This group has no `report`, because the findings are the same again.
  set_up_children(exchange, rated_again, [&](const Group& own_group) {
    child = set_up(own_group, [&] { return local; });
  });
  if (child) child->parent_ranks = ranks;
  return child;
}

}  // namespace xtopo
