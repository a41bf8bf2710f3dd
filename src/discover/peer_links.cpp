#include "discover/packages.hpp"

#include <algorithm>
#include <map>

#include "topo/finding_ids.hpp"
#include "topo/wiring.hpp"

namespace xtopo {
namespace {

/// The number of wires behind a KFD link. Empty if it is direct, but nothing gives a count.
std::optional<int> count_wires(Sysfs& sysfs, const KfdLink& link, std::optional<int> in_hive) {
  if (in_hive == 0) return 0;
  if (link.weight == KfdLink::kWeightPerHop)
    return link.count && in_hive ? std::min(link.count, in_hive) : std::max(link.count, in_hive);
  if (link.weight == KfdLink::kWeightPartitioned || link.weight == KfdLink::kWeightInside)
    return in_hive;
  if (link.weight > 0 && link.weight % KfdLink::kWeightPerHop == 0) return 0;

  const std::optional<int> count = in_hive ? in_hive : link.count;
  sysfs.report({"unknown-link-weight", Severity::warning, link.path,
                cat("XGMI weight ", link.weight,
                    " is not one that is known; the link is taken as direct, but RCCL drops it"),
                "report it with `xtopo capture`, and give RCCL `xtopo dump` as NCCL_TOPO_FILE"});
  return count;
}

const KfdLink* xgmi_link_to(const std::map<int, const KfdLink*>& by_node, const Package& peer) {
  for (const Package::Part& part : peer.parts) {
    if (const auto found = by_node.find(part.node->id); found != by_node.end())
      return found->second;
  }
  return nullptr;
}

}  // namespace

void find_peer_links(Sysfs& sysfs, const Kfd& kfd, Hives& hives, Package& package,
                     std::span<const Package> all) {
  std::map<int, const KfdLink*> by_node;
  for (const KfdLink& link : package.links) {
    if (link.type == KfdLink::kXgmi) by_node.emplace(link.to, &link);
  }
  std::map<PciAddress, int> hive;
  if (package.path) hive = hives.working_links(*package.path);

  // Without a table of the hive, a GPU that a container hides is known only by its KFD node.
  for (const auto& [node, link] : by_node) {
    if (!hive.empty() || !std::ranges::binary_search(kfd.hidden, node)) continue;
    if (const std::optional<int> count = count_wires(sysfs, *link, {}); count != 0)
      package.facts.hidden_links.push_back({node, count});
  }

  std::vector<PeerLink>& links = package.peer_links;
  for (const Package& peer : all) {
    const auto row = hive.extract(peer.address);
    if (&peer == &package) continue;
    const std::optional<Fabric>& fabric = peer.facts.fabric;
    if (package.facts.fabric && fabric && same_pod(*package.facts.fabric, *fabric)) {
      links.push_back(gpu_link(peer.address, 1, &*fabric));
    } else if (const KfdLink* const link = xgmi_link_to(by_node, peer)) {
      const std::optional<int> count =
          count_wires(sysfs, *link, row ? std::optional(row.mapped()) : std::nullopt);
      if (count != 0)
        links.emplace_back(gpu_link(peer.address, count.value_or(1))).assumed = !count;
    }
  }
  // What is left of the hive is hidden from this process, but another rank may see it.
  for (const auto& [address, count] : hive) {
    if (count > 0) links.push_back(gpu_link(address, count));
  }
}

}  // namespace xtopo
