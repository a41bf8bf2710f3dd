// The whole pipeline. It makes three small gathers over the job, and a larger one within a domain.
#include "api/pipeline.hpp"

#include "api/dumps.hpp"
#include "check/graph_review.hpp"
#include "job/agreement.hpp"
#include "job/domain.hpp"
#include "plan/channels.hpp"

namespace xtopo {

JobState set_up(const Group& group, const std::function<LocalView()>& find_local_view) {
  Exchange exchange(group);

  // 1. Load this rank's GPU, NICs and settings, and learn which ranks share its host or pod.
  LocalView local;
  std::vector<std::byte> description;
  RankInfo info;
  exchange.attempt([&] {
    local = find_local_view();
    description = encode(description_of(local, group.rank));
    info = make_rank_info(local.machine, local.settings, description);
  });
  const Rows infos = exchange.gather_one(info);
  RankTable ranks(infos);
  const int domain = ranks.domain_of(group.rank);

  // 2. Fuse what those ranks see into one machine, find its paths, and plan its rings and trees.
  std::optional<Paths> paths;
  Plan plan;
  exchange.attempt([&] {
    paths.emplace(gather_domain(exchange, ranks.members(domain), infos, std::move(description)),
                  local.settings, Job{ranks.domains(), group.ranks});
    exchange.report(paths->graph().findings);
    exchange.report(dump_topology(local, group.rank, *paths));
    plan = make_plan(*paths);
    if (local.graph_file) plan = follow(*paths, channels_of(*paths, *local.graph_file), plan);
  });

  // 3. Agree with the other hosts on the number of channels, and learn every rank's place in each.
  const std::size_t channels = agree_on_channels(exchange, ranks, plan, local.settings);
  std::vector<std::byte> record(SeatTable::record_size(channels));
  exchange.attempt([&] {
    require_graph_file_fits(local, plan, channels);
    plan = with_channel_count(*paths, std::move(plan), channels);
    exchange.report(plan.findings);
    exchange.report(dump_graphs(local, group.rank, *paths, plan));
    record = SeatTable::record(*paths, plan, domain, paths->gpu_of(group.rank).value());
  });
  SeatTable seats(std::move(ranks), exchange.gather(record), channels);
  exchange.report(rail_changes(seats, local.settings));
  return {group.rank, std::move(local), std::move(*paths), std::move(plan), std::move(seats)};
}

}  // namespace xtopo
