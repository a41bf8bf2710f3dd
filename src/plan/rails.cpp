#include "plan/rails.hpp"

#include <algorithm>

#include "base/finding_ids.hpp"
#include "plan/hop_table.hpp"

namespace xtopo {

Channel reversed(const Paths& paths, const Channel& ring) {
  const ByGpu<NodeId>& nodes = paths.graph().gpu_nodes;
  Channel back{{ring.gpus.rbegin(), ring.gpus.rend()}, ring.exit, ring.entry};
  for (auto first = back.gpus.begin(); first != back.gpus.end();) {
    const auto end = std::find_if(first, back.gpus.end(),
                                  [&](GpuIndex gpu) { return nodes[gpu] != nodes[*first]; });
    std::reverse(first, end);
    first = end;
  }
  put_nic_users_at_ends(paths, back);
  return back;
}

bool pair_up(const Paths& paths, std::vector<Channel>& rings) {
  const ByGpu<NodeId>& nodes = paths.graph().gpu_nodes;
  for (auto ring = rings.begin(); ring != rings.end(); ring += 2) {
    const auto partner = std::find_if(ring + 1, rings.end(), [&](const Channel& other) {
      // RCCL gives a NIC to whichever rank is at that end of the partner.
      const bool same_ends =
          ring->entry == ring->exit || (nodes[other.gpus.front()] == nodes[ring->gpus.back()] &&
                                        nodes[other.gpus.back()] == nodes[ring->gpus.front()]);
      return other.entry == ring->exit && other.exit == ring->entry && same_ends;
    });
    if (partner == rings.end()) return false;
    std::iter_swap(ring + 1, partner);
  }
  return true;
}

bool changes_rail(const Paths& paths, const Channel& ring) {
  const ByNic<Endpoint>& endpoints = paths.graph().endpoints;
  return ring.entry && !on_one_rail(endpoints[*ring.entry], endpoints[ring.exit.value()]);
}

bool any_changes_rail(const Paths& paths, const std::vector<Channel>& rings) {
  return std::ranges::any_of(rings, [&](const Channel& ring) { return changes_rail(paths, ring); });
}

std::vector<Channel> with_pairs_swapped(std::vector<Channel> rings) {
  for (std::size_t i = 0; i < rings.size(); i += 2) std::swap(rings[i], rings[i + 1]);
  return rings;
}

void arrange_for_odd_hosts(const Paths& paths, Plan& plan) {
  plan.crossing = !any_changes_rail(paths, plan.rings) ? Crossing::none
                  : pair_up(paths, plan.rings)         ? Crossing::mirrored
                                                       : Crossing::unpaired;
  plan.odd_rings = plan.rings;
  if (plan.crossing == Crossing::mirrored) {
    plan.odd_rings = with_pairs_swapped(std::move(plan.odd_rings));
  } else if (plan.crossing == Crossing::unpaired) {
    for (Channel& ring : plan.odd_rings) ring = reversed(paths, ring);
    // A one-way link can make the reversed rings slower. Then they change rail instead.
    const Rating backwards = rate_rings(paths, plan.odd_rings);
    if (backwards.bandwidth >= plan.ring_rating.bandwidth) return;
    plan.odd_rings = plan.rings;
    plan.findings.push_back(
        {"rails-cross", Severity::note, "plan",
         "some links are slower in one direction, so rings change rail between hosts",
         "mend the one-way links, or set NCCL_CROSS_NIC=0"});
  }
}

}  // namespace xtopo
