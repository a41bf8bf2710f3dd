#include "exchange/siblings.hpp"

#include <algorithm>
#include <map>

#include "base/lists.hpp"
#include "plan/rater.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

struct ColourRecord {
  std::int32_t colour = 0;
  std::int32_t key = 0;
  /// Communicator::withdraw() sends a RankInfo, and all rows of a gather are of one size.
  std::array<std::byte, sizeof(RankInfo) - 2 * sizeof(std::int32_t)> unused = {};
};

/// Identifies a node across graphs, since each graph numbers its nodes differently.
using NodeKey =
    std::tuple<Node::Kind, HostId, int, std::optional<PciAddress>, std::optional<std::string>>;
/// The final int distinguishes parallel links.
using LinkKey = std::tuple<Link::Kind, NodeKey, NodeKey, int>;

NodeKey key_of(const Machine& machine, const Node& node) {
  const HostId host = host_of(machine, node.place);
  if (node.kind == Node::Kind::fabric) return {node.kind, {}, 0, {}, {}};
  return {node.kind, host, machine.cpus[node.place.cpu].numa,
          node.place.pci ? std::optional(machine.pci[*node.place.pci].address) : std::nullopt,
          node.nic ? machine.nics[*node.nic].name : std::nullopt};
}

std::map<LinkKey, LinkId> links_by_key(const Paths& paths) {
  const Graph& graph = paths.graph();
  std::map<LinkKey, LinkId> links;
  for (const LinkId id : graph.links.indices()) {
    const Link& link = graph.links[id];
    LinkKey key{link.kind, key_of(paths.machine(), graph.nodes[link.from]),
                key_of(paths.machine(), graph.nodes[link.to]), 0};
    while (!links.try_emplace(key, id).second) ++std::get<int>(key);
  }
  return links;
}

/// Calls `visit` with the child's and the parent's number for each link that both have.
void for_common_links(const Paths& parent, const Paths& child,
                      const std::function<void(LinkId, LinkId)>& visit) {
  const std::map<LinkKey, LinkId> in_parent = links_by_key(parent);
  for (const auto& [key, link] : links_by_key(child)) {
    if (const auto same = in_parent.find(key); same != in_parent.end()) visit(link, same->second);
  }
}

}  // namespace

std::vector<Rank> ranks_of_colour(Exchange& exchange, int colour, int key) {
  const Rows rows = exchange.gather_one(ColourRecord{colour, key});
  std::vector<Rank> ranks;
  for (const Rank rank : exchange.everyone()) {
    if (colour >= 0 && rows.record<ColourRecord>(rank).colour == colour) ranks.push_back(rank);
  }
  std::ranges::stable_sort(ranks, {},
                           [&](Rank rank) { return rows.record<ColourRecord>(rank).key; });
  return ranks;
}

bool any_says(Exchange& exchange, std::span<const Rank> ranks, bool own) {
  const Rows rows = exchange.gather_one(static_cast<std::uint32_t>(own));
  return std::ranges::any_of(ranks,
                             [&](Rank rank) { return rows.record<std::uint32_t>(rank) != 0; });
}

// A rank whose gather over the whole child fails cannot know which gather its siblings make next.
// So a gather over the parent follows each such gather, and passes on the failure. In that gather
// every rank also says whether it is still setting up, since children need different numbers of
// gathers, and a rank that has finished must keep answering.
void set_up_children(Exchange& parent, std::span<const Rank> ranks,
                     const std::function<void(Group)>& set_up) {
  const auto all_gather = [&](std::span<const Rank> among, std::span<const std::byte> send,
                              std::span<std::byte> receive) {
    // The parent's all-gather takes its own ranks, in ascending order.
    const auto in_parent = [&](Rank rank) { return ranks[number(rank)]; };
    std::vector<Rank> ascending = transformed(among, in_parent);
    std::ranges::sort(ascending);
    const auto gather = [&] {
      const Rows rows = parent.gather_among(ascending, send);
      auto out = receive.begin();
      for (const Rank rank : among) {
        const auto row = std::ranges::lower_bound(ascending, in_parent(rank)) - ascending.begin();
        out = std::ranges::copy(rows.row(row), out).out;
      }
    };
    if (among.size() < ranks.size() || parent.whole_job_only()) {
      gather();
    } else {
      parent.attempt(gather);
      any_says(parent, {}, true);
    }
  };
  const auto own = static_cast<Rank>(std::ranges::find(ranks, parent.rank()) - ranks.begin());
  if (!ranks.empty())
    parent.attempt([&] { set_up({own, static_cast<int>(ranks.size()), all_gather}); });
  for (bool is_busy = true; is_busy;) is_busy = any_says(parent, parent.everyone(), false);
}

ByLink<double> demand_on(const Paths& parent, const Paths& child, const Plan& plan) {
  const Load load(child, ring_hops(plan.rings));
  const double each_channel =
      plan.ring_rating.bandwidth.gb_per_s / static_cast<double>(plan.rings.size());
  ByLink<double> demand(parent.graph().links.size());
  for_common_links(parent, child, [&](LinkId own, LinkId parents) {
    demand[parents] = load.by_link()[own] * each_channel;
  });
  return demand;
}

std::optional<ByLink<Bandwidth>> share_of_links(const Paths& parent, const Paths& child,
                                                const ByLink<double>& own,
                                                const ByLink<double>& all) {
  ByLink<Bandwidth> capacities;
  for (const Link& link : child.graph().links) capacities.push_back(link.capacity);
  bool is_shared = false;
  for_common_links(parent, child, [&](LinkId link, LinkId parents) {
    if (own[parents] == 0 || own[parents] >= all[parents]) return;
    capacities[link].gb_per_s *= own[parents] / all[parents];
    is_shared = true;
  });
  return is_shared ? std::optional(std::move(capacities)) : std::nullopt;
}

}  // namespace xtopo
