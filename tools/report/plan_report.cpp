#include "report/reports.hpp"

#include "job/host_order.hpp"
#include "topo/tree.hpp"

namespace xtopo {

RatedGraphFile rate_graph_file(const Paths& paths, const Plan& plan, const GraphFile& graphs,
                               const GivenChannels& channels) {
  RatedGraphFile file{channels.origin, channels.rings, {}, {}};
  if (file.rings.empty()) return file;
  file.in_rccl = as_rccl_runs(paths, graphs, channels);
  file.rating = rate_rings(paths, file.rings);
  file.bound = bound_for(paths, plan, file.rings).bandwidth;
  return file;
}

std::vector<std::vector<Seat>> all_seats(const Paths& paths, const Plan& plan) {
  constexpr std::size_t kMostSeats = 200'000;
  const Machine& machine = paths.machine();
  const auto size = static_cast<int>(machine.gpus.size());
  const std::size_t ranks = plan.hosts * machine.gpus.size();
  if (ranks * plan.rings.size() > kMostSeats)
    throw Error("--ranks", "ranks times channels is above the limit of 200000; use the library");

  // A file's ranks may have gaps.
  const std::vector<GpuIndex> by_rank = gpus_in_rank_order(machine);
  ByGpu<int> local_rank(by_rank.size());
  for (int local = 0; local < size; ++local) local_rank[by_rank[local]] = local;

  const HostOrder order(plan.hosts);
  std::vector<std::vector<Seat>> seats(ranks);
  for (std::size_t channel = 0; channel < plan.rings.size(); ++channel) {
    const auto part_of = [&](int host) {
      const auto rank_of = [&](GpuIndex gpu) { return Rank{host * size + local_rank[gpu]}; };
      const Channel& ring = plan.rings_on(host).at(channel);
      const Channel& chain = plan.trees.at(channel);
      const std::optional<Dev> tree_nic = nic_dev(machine, chain.entry);
      return HostPart{transformed(ring.gpus, rank_of),
                      transformed(chain.gpus, rank_of),
                      nic_dev(machine, ring.entry),
                      nic_dev(machine, ring.exit),
                      tree_nic,
                      plan.balanced_trees ? tree_nic : std::nullopt};
    };
    for (int rank = 0; rank < std::ssize(seats); ++rank)
      seats[rank].push_back(join_hosts(order, rank / size, Rank{rank}, part_of));
  }
  return seats;
}

}  // namespace xtopo
