#include "job/offer.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "plan/bounds.hpp"
#include "plan/channels.hpp"
#include "plan/usable_nics.hpp"
#include "rccl/rccl_channels.hpp"

namespace xtopo {
namespace {

/// "RoCE on plane 0 and RoCE on plane 1".
std::string networks_of(const HostOffer& offer) {
  std::set<std::string> names;
  for (const auto& [endpoint, capacity] : offer.ports)
    names.insert(cat(endpoint.link_layer ? to_string(*endpoint.link_layer) : "ports",
                     endpoint.plane ? cat(" on plane ", *endpoint.plane) : ""));
  return join({names.begin(), names.end()}, " and ");
}

}  // namespace

Bandwidth HostOffer::capacity_to(const Endpoint& rail, bool whole_network) const {
  Bandwidth total;
  for (const auto& [endpoint, capacity] : ports) {
    if ((whole_network ? can_talk : on_one_rail)(endpoint, rail))
      total.gb_per_s += capacity.gb_per_s;
  }
  return total;
}

HostOffer make_offer(const Paths& paths, const Plan& own, bool follows_graph_file,
                     std::size_t most_channels) {
  HostOffer offer{own.ring_rating.bandwidth, {}, {}};
  if (own.hosts == 1) return offer;
  offer.own = pattern_of(paths, own);
  for (const NicIndex nic :
       follows_graph_file ? paths.machine().nics.indices().to_vector() : candidate_nics(paths))
    offer.ports.push_back(
        {portable(paths.graph().endpoints[nic]), nic_capacity(paths.graph(), {&nic, 1})});
  const ChannelLimits limits = ChannelLimits(paths.settings()).at_most(most_channels);
  offer.most_channels = std::min(
      limits.most(), std::max({own.rings.size(), kDefaultRings, RcclChannels(paths).usual()}));
  offer.least_channels = limits.least();
  offer.cross_nic = paths.settings().cross_nic;
  offer.follows_graph_file = follows_graph_file;
  return offer;
}

bool must_keep_to_rails(std::span<const HostOffer> offers) {
  return std::ranges::count(offers, 0, &HostOffer::cross_nic) > 0;
}

void require_common_network(std::span<const HostOffer> offers,
                            const std::function<std::string(std::size_t)>& name_of) {
  for (const bool on_its_rail : {false, must_keep_to_rails(offers)}) {
    std::vector<HostOffer::Port> common = offers.front().ports;
    for (std::size_t other = 1; other < offers.size(); ++other) {
      std::erase_if(common, [&](const HostOffer::Port& port) {
        return offers[other].capacity_to(port.endpoint, !on_its_rail) == Bandwidth{};
      });
      if (!common.empty()) continue;
      const std::string hosts =
          cat(name_of(0), other > 1 ? ", others" : "", " and ", name_of(other));
      if (on_its_rail)
        throw NoRing(hosts,
                     "the NICs that their rings may use have no rail in common, and "
                     "NCCL_CROSS_NIC=0 forbids changing rail");
      throw NoRing(
          hosts, cat("they have no network in common: the first has ", networks_of(offers.front()),
                     ", and the last has ", networks_of(offers[other])));
    }
  }
}

}  // namespace xtopo
