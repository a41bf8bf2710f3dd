#include "plan/bounds.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"
#include "graph/figures.hpp"

namespace xtopo {
namespace {

Bound cut_bound(const Graph& graph, std::vector<LinkId> links, const std::string& place) {
  Bandwidth total;
  for (const LinkId link : links) total.gb_per_s += graph.links[link].capacity.gb_per_s;
  std::string reason = cat("every ring must leave ", place, " by one of ",
                           count_of(links.size(), "link"), ", which together carry ", total);
  return {total, std::move(links), std::move(reason)};
}

}  // namespace

bool exceeds(Bandwidth rating, Bandwidth bound) {
  constexpr double kRounding = 1e-5;  // Bounds are given to five decimals.
  return rating.gb_per_s > bound.gb_per_s + kRounding;
}

Bandwidth bound_after_rounding(Bandwidth bound, Bandwidth rating) {
  if (exceeds(rating, bound))
    throw std::logic_error(cat("xtopo rated rings at ", rating, ", above their bound of ", bound));
  return std::max(bound, rating);
}

Bound bound_by_wiring(const Paths& paths) {
  const Graph& graph = paths.graph();
  const std::vector<Partitions> gpus = physical_gpus(paths.machine());
  if (gpus.size() == 1 && paths.job().hosts == 1)
    return {kSiblingBandwidth, {}, "the ring never leaves one GPU"};

  std::vector<Bound> bounds;
  for (const Partitions& partitions : gpus) {
    const NodeId node = graph.gpu_nodes[partitions.front()];
    std::vector<LinkId> links = graph.nodes[node].across;
    links.push_back(graph.nodes[node].up.value());
    bounds.push_back(cut_bound(graph, std::move(links), node_name(paths.machine(), graph, node)));
  }
  if (paths.job().hosts > 1) {
    std::vector<LinkId> ports;
    for (const NodeId port : graph.nic_nodes) ports.push_back(graph.nodes[port].down.value());
    bounds.push_back(cut_bound(graph, std::move(ports), "the host"));
  }
  return std::ranges::min(bounds, {}, &Bound::bandwidth);
}

}  // namespace xtopo
