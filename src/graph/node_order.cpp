#include <algorithm>
#include <bit>
#include <set>
#include <utility>
#include <vector>

#include "base/scramble.hpp"
#include "graph/build.hpp"

namespace xtopo {
namespace {

using Colours = ByNode<std::uint64_t>;

std::size_t distinct(const Colours& colours) {
  std::vector<std::uint64_t> sorted(colours.begin(), colours.end());
  std::ranges::sort(sorted);
  return std::ranges::unique(sorted).begin() - sorted.begin();
}

/// Hashes each node's colour with its neighbours' colours until no more nodes are distinguished.
void refine(const Graph& graph, Colours& colours) {
  for (std::size_t before = 0, now = distinct(colours); now > before && now < colours.size();
       before = std::exchange(now, distinct(colours))) {
    Colours next = colours;
    for (const Link& link : graph.links) {
      if (link.from == link.to) continue;
      const auto weight = std::bit_cast<std::uint64_t>(link.capacity.gb_per_s);
      next[link.from] += scramble(colours[link.to] ^ weight);
      next[link.to] += 3 * scramble(colours[link.from] ^ weight);
    }
    colours = std::move(next);
  }
}

}  // namespace

ByNode<std::uint64_t> tree_order(const Graph& graph) {
  // Parents precede their children, so sum subtree sizes backwards and assign positions forwards.
  ByNode<std::uint64_t> size(graph.nodes.size(), 1);
  const std::vector<NodeId> nodes = graph.nodes.indices().to_vector();
  // NOLINTNEXTLINE(*-loop-convert): libstdc++ 12's views fail under Clang.
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (const auto up = graph.nodes[*node].up) size[graph.links[*up].to] += size[*node];
  }
  ByNode<std::uint64_t> place(graph.nodes.size());
  ByNode<std::uint64_t> next_child(graph.nodes.size());
  std::uint64_t next_root = 0;
  for (const NodeId node : nodes) {
    const std::optional<LinkId> up = graph.nodes[node].up;
    std::uint64_t& next = up ? next_child[graph.links[*up].to] : next_root;
    place[node] = std::exchange(next, next + size[node]);
    next_child[node] = place[node] + 1;
  }
  return place;
}

ByNode<std::uint64_t> wiring_order(const Graph& graph, std::span<const NicIndex> nics) {
  Colours colours;
  for (const Node& node : graph.nodes) colours.add(scramble(static_cast<std::uint64_t>(node.kind)));
  std::set<NodeId> wanted(graph.gpu_nodes.begin(), graph.gpu_nodes.end());
  for (const NicIndex nic : nics) wanted.insert(graph.nic_nodes[nic]);
  std::vector devices(wanted.begin(), wanted.end());
  const auto colour_of = [&](NodeId node) { return colours[node]; };
  for (;;) {
    refine(graph, colours);
    std::ranges::stable_sort(devices, {}, colour_of);
    const auto twin = std::ranges::adjacent_find(devices, {}, colour_of);
    if (twin == devices.end()) return colours;
    colours[*twin] = scramble(colours[*twin]);
  }
}

}  // namespace xtopo
