#include "solve/walecki.hpp"

#include <algorithm>
#include <limits>

namespace xtopo::solve {
namespace {

/// Vertex 0 is the hub. The others stand in a circle, which is crossed back and forth from `start`.
/// A vertex that is left out of the circle goes in the middle, on the one diameter.
std::vector<Vertex> walecki_cycle(std::size_t vertices, std::size_t circle, std::size_t start) {
  std::vector<Vertex> order = {0};
  for (std::size_t i = 0; i < circle; ++i) {
    if (i == circle / 2 && circle + 1 < vertices) order.push_back(vertices - 1);
    const std::size_t offset = i % 2 == 1 ? (i + 1) / 2 : circle - i / 2;
    order.push_back(1 + (start + offset) % circle);
  }
  order.push_back(0);
  return order;
}

}  // namespace

Tours walecki_tours(const Problem& problem, Sharing sharing, std::size_t most) {
  constexpr ArcId kNone = std::numeric_limits<ArcId>::max();
  std::vector<ArcId> nearest(problem.vertices * problem.vertices, kNone);
  for (ArcId id = 0; id < problem.arcs.size(); ++id) {
    const Arc& arc = problem.arcs[id];
    ArcId& best = nearest[arc.from * problem.vertices + arc.to];
    if (best == kNone || arc.tier < problem.arcs[best].tier) best = id;
  }

  Tours tours;
  const std::size_t circle =
      sharing == Sharing::twice ? problem.vertices - 1 : (problem.vertices - 1) / 2 * 2;
  const std::size_t count = sharing == Sharing::twice ? 2 * circle : circle;
  for (std::size_t i = 0; i < count && tours.size() < most; ++i) {
    std::vector<Vertex> order = walecki_cycle(problem.vertices, circle, i / 2);
    if (i % 2 == 1) std::ranges::reverse(order);
    Tour tour(problem.vertices);
    for (std::size_t hop = 0; hop < tour.size(); ++hop)
      tour[hop] = nearest[order[hop] * problem.vertices + order[hop + 1]];
    if (std::ranges::count(tour, kNone) > 0) continue;
    if (problem.arcs[tour.front()].group == problem.arcs[tour.back()].group)
      tours.push_back(std::move(tour));
  }
  return tours;
}

}  // namespace xtopo::solve
