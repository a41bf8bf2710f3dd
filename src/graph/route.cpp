// A host is a forest with a few kinds of link across it, so no search is needed: each kind gives a
// candidate, and the best class, then bandwidth, then link count wins. A route costs the depth of
// the tree, or for GPUs that need a relay, the number of their links.
#include "graph/route.hpp"

#include <array>
#include <tuple>

#include "base/limits.hpp"
#include "graph/build.hpp"
#include "graph/figures.hpp"

namespace xtopo {
namespace {

Path make_path(const Graph& graph, PathClass path_class, std::vector<LinkId> links) {
  Bandwidth narrowest = links.empty() ? kLocalBandwidth : graph.links[links.front()].capacity;
  for (const LinkId link : links) narrowest = std::min(narrowest, graph.links[link].capacity);
  return {path_class, narrowest, std::move(links)};
}

void keep_better(Path& best, Path other) {
  const auto rank = [](const Path& path) {
    return std::tuple(path.path_class, -path.bandwidth.gb_per_s, path.links.size());
  };
  if (rank(other) < rank(best)) best = std::move(other);
}

/// The widest two-hop path through a node of kind `through`. Ties go to the first such node, which
/// for GPUs is the lowest address.
Path two_hops(const Graph& graph, NodeId from, NodeId to, Node::Kind through,
              PathClass path_class) {
  Path best;
  for (const LinkId first : graph.nodes[from].across) {
    const NodeId middle = graph.links[first].to;
    if (graph.nodes[middle].kind != through || graph.links[first].capacity <= best.bandwidth)
      continue;
    if (const auto second = link_across(graph, middle, to)) {
      keep_better(best, make_path(graph, path_class, {first, *second}));
    }
  }
  return best;
}

/// A path's class is that of its worst hop.
PathClass classify(const Graph& graph, const std::vector<LinkId>& links) {
  PathClass worst = PathClass::loc;
  int c2c_links = 0;
  int cpu_links = 0;
  for (const LinkId id : links) {
    const Link& link = graph.links[id];
    const auto ends = [&](Node::Kind kind) {
      return static_cast<int>(graph.nodes[link.from].kind == kind) +
             static_cast<int>(graph.nodes[link.to].kind == kind);
    };
    PathClass hop = ends(Node::Kind::pci_switch) == 2 ? PathClass::pxb : PathClass::pix;
    if (link.kind == Link::Kind::socket) return PathClass::sys;
    if (link.kind == Link::Kind::xgmi) {
      hop = PathClass::xgmi;
    } else if (link.kind == Link::Kind::c2c) {
      hop = PathClass::c2c;
      ++c2c_links;
    } else if (ends(Node::Kind::cpu) > 0) {
      hop = PathClass::phb;
      ++cpu_links;
    }
    worst = std::max(worst, hop);
  }
  const auto is_port = [&](NodeId node) { return graph.nodes[node].kind == Node::Kind::port; };
  const bool c2c_to_nic =
      c2c_links == 1 && cpu_links == 1 &&
      (is_port(graph.links[links.front()].from) || is_port(graph.links[links.back()].to));
  return c2c_to_nic ? PathClass::p2c : worst;
}

/// A node and its ancestors up to the CPU. It avoids the heap, as the planner routes every pair.
class Ancestry {
 public:
  Ancestry(const Graph& graph, NodeId node) {  // NOLINT(*-member-init): only `size_` are read.
    chain_[size_++] = node;
    while (const auto up = graph.nodes[back()].up) chain_.at(size_++) = graph.links[*up].to;
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] NodeId operator[](std::size_t depth) const { return chain_[depth]; }
  [[nodiscard]] NodeId front() const { return chain_[0]; }
  [[nodiscard]] NodeId back() const { return chain_[size_ - 1]; }

 private:
  std::array<NodeId, kMaxNesting + 3> chain_;  ///< With room for a port and a CPU.
  std::size_t size_ = 0;
};

class TreeRoutes {
 public:
  TreeRoutes(const Graph& graph, NodeId from, NodeId to)
      : graph_(graph), from_(graph, from), to_(graph, to) {}

  /// Up to the lowest switch above both ends, and down again.
  [[nodiscard]] Path through_switch(Acs acs) const {
    std::size_t up = from_.size();
    std::size_t down = to_.size();
    for (; up > 0 && down > 0 && from_[up - 1] == to_[down - 1]; --up) --down;
    if (from_.size() - up < 2) return {};
    const auto redirects = [&](const Ancestry& chain, std::size_t depth) {
      return depth > 0 && graph_.links[graph_.nodes[chain[depth - 1]].up.value()].acs_redirect;
    };
    if (acs == Acs::obey && (redirects(from_, up) || redirects(to_, down))) return {};
    return join(up, {}, down);
  }

  [[nodiscard]] Path through_switch_links() const {
    Path best;
    for (std::size_t up = 1; up + 1 < from_.size(); ++up) {
      if (graph_.nodes[from_[up]].across.empty()) continue;
      for (std::size_t down = 1; down + 1 < to_.size(); ++down) {
        if (const auto link = link_across(graph_, from_[up], to_[down]))
          keep_better(best, join(up, {*link}, down));
      }
    }
    return best;
  }

  [[nodiscard]] Path through_cpu() const {
    const std::optional<LinkId> socket = link_across(graph_, from_.back(), to_.back());
    if (!socket && from_.back() != to_.back()) return {};
    const std::size_t up = from_.size() - 1;
    const std::size_t down = to_.size() - 1;
    Path best = join(up, {socket}, down);

    // A GPU with a coherent link to its CPU may take that in place of PCIe.
    const auto out = up > 0 ? link_across(graph_, from_.front(), from_.back()) : std::nullopt;
    const auto in = down > 0 ? link_across(graph_, to_.back(), to_.front()) : std::nullopt;
    if (out || in) keep_better(best, join(out ? 0 : up, {out, socket, in}, in ? 0 : down));
    return best;
  }

 private:
  /// Climbs `up` levels, crosses `between`, and descends `down` levels.
  [[nodiscard]] Path join(std::size_t up, std::initializer_list<std::optional<LinkId>> between,
                          std::size_t down) const {
    std::vector<LinkId> links;
    links.reserve(up + between.size() + down);
    for (std::size_t i = 0; i < up; ++i) links.push_back(graph_.nodes[from_[i]].up.value());
    for (const std::optional<LinkId> link : between) {
      if (link) links.push_back(*link);
    }
    while (down > 0) links.push_back(graph_.nodes[to_[--down]].down.value());
    const PathClass path_class = classify(graph_, links);
    return make_path(graph_, path_class, std::move(links));
  }

  const Graph& graph_;
  Ancestry from_;
  Ancestry to_;
};

}  // namespace

Path route_between_gpus(const Graph& graph, NodeId from, NodeId to, bool may_relay) {
  Path best;
  if (const auto direct = link_across(graph, from, to))
    best = make_path(graph, PathClass::xgmi, {*direct});
  if (is_on_fabric(graph, from)) {
    keep_better(best, two_hops(graph, from, to, Node::Kind::fabric, PathClass::xgmi));
  }
  if (best.path_class == PathClass::dis && may_relay)
    return two_hops(graph, from, to, Node::Kind::gpu, PathClass::nvb);
  return best;
}

Path route_through_host(const Graph& graph, NodeId from, NodeId to, Acs acs) {
  const TreeRoutes routes(graph, from, to);
  Path best = routes.through_switch(acs);
  keep_better(best, routes.through_switch_links());
  if (best.path_class == PathClass::dis) return routes.through_cpu();
  // Only coherent links to the CPU at both ends could beat a switch.
  if (graph.nodes[to].kind == Node::Kind::gpu &&
      link_across(graph, from, graph.cpu_nodes[graph.nodes[from].place.cpu]))
    keep_better(best, routes.through_cpu());
  return best;
}

Path route_through_cpu(const Graph& graph, NodeId from, NodeId to) {
  return TreeRoutes(graph, from, to).through_cpu();
}

}  // namespace xtopo
