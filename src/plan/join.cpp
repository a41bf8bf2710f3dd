// From one host's channels to a rank's neighbours in the whole job.
#include <algorithm>

#include "plan/trees.hpp"
#include "topo/text.hpp"

namespace xtopo {

Seat join_hosts(const Plan& plan, std::size_t channel, int host, std::size_t gpu,
                std::span<const Rank> ranks, const std::function<HostEnds(int host)>& ends) {
  Seat seat;
  const Channel& ring = plan.rings_on(host).at(channel);
  const auto in_ring = std::ranges::find(ring.gpus, gpu);
  const bool is_first = in_ring == ring.gpus.begin();
  const bool is_last = in_ring + 1 == ring.gpus.end();
  seat.previous =
      is_first ? ends((host + plan.hosts - 1) % plan.hosts).ring_last : ranks[in_ring[-1]];
  seat.next = is_last ? ends((host + 1) % plan.hosts).ring_first : ranks[in_ring[1]];
  if (is_first) seat.receive_nic = ring.entry;
  if (is_last) seat.send_nic = ring.exit;

  const Channel& chain = plan.trees.at(channel);
  const auto in_chain = std::ranges::find(chain.gpus, gpu);
  for (const int which : {0, 1}) {
    TreeSeat& tree = seat.trees.at(which);
    if (in_chain + 1 != chain.gpus.end()) tree.children.push_back(ranks[in_chain[1]]);
    if (in_chain != chain.gpus.begin()) {
      tree.parent = ranks[in_chain[-1]];
      continue;
    }
    seat.tree_nic = chain.entry;
    const TreeHosts place = double_binary_tree(plan.hosts, host, which);
    if (place.parent) tree.parent = ends(*place.parent).tree_root;
    for (const int child : place.children) tree.children.push_back(ends(child).tree_root);
  }
  return seat;
}

Seat join_like_hosts(const Paths& paths, const Plan& plan, std::size_t channel, Rank rank) {
  const std::vector<Gpu>& gpus = paths.machine().gpus;
  const auto size = static_cast<int>(gpus.size());
  const int host = number(rank) / size;
  if (number(rank) < 0 || host >= plan.hosts)
    throw Error(cat("rank ", rank), "the job has no such rank");

  // A file's ranks may have gaps.
  std::vector<std::size_t> by_rank(gpus.size());
  for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) by_rank[gpu] = gpu;
  std::ranges::sort(by_rank, {}, [&](std::size_t gpu) { return gpus[gpu].rank; });
  std::vector<Rank> ranks(gpus.size());
  for (int local = 0; local < size; ++local) ranks[by_rank[local]] = Rank{host * size + local};

  return join_hosts(plan, channel, host, by_rank[number(rank) % size], ranks, [&](int other) {
    const auto there = [&](std::size_t gpu) {
      return Rank{number(ranks[gpu]) + (other - host) * size};
    };
    const Channel& ring = plan.rings_on(other)[channel];
    return HostEnds{there(ring.gpus.front()), there(ring.gpus.back()),
                    there(plan.trees[channel].gpus.front())};
  });
}

}  // namespace xtopo
