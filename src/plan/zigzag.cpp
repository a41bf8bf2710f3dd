#include "plan/zigzag.hpp"

#include <algorithm>
#include <limits>

namespace xtopo {
namespace {

/// Stop 0 is the hub. The others stand in a circle, which is crossed back and forth from `start`. A
/// stop that is left out of the circle goes in the middle, on the one diameter.
std::vector<Stop> zigzag(std::size_t stops, std::size_t circle, std::size_t start) {
  std::vector<Stop> order = {0};
  for (std::size_t i = 0; i < circle; ++i) {
    if (i == circle / 2 && circle + 1 < stops) order.push_back(stops - 1);
    const std::size_t offset = i % 2 == 1 ? (i + 1) / 2 : circle - i / 2;
    order.push_back(1 + (start + offset) % circle);
  }
  order.push_back(0);
  return order;
}

}  // namespace

Tours zigzag_tours(const Problem& problem, Sharing sharing, std::size_t most) {
  constexpr ArcId kNone = std::numeric_limits<ArcId>::max();
  std::vector<ArcId> nearest(problem.stops * problem.stops, kNone);
  for (ArcId id = 0; id < problem.arcs.size(); ++id) {
    const Arc& arc = problem.arcs[id];
    ArcId& best = nearest[arc.from * problem.stops + arc.to];
    if (best == kNone || arc.path_class < problem.arcs[best].path_class) best = id;
  }

  Tours tours;
  const std::size_t circle =
      sharing == Sharing::twice ? problem.stops - 1 : (problem.stops - 1) / 2 * 2;
  const std::size_t count = sharing == Sharing::twice ? 2 * circle : circle;
  for (std::size_t i = 0; i < count && tours.size() < most; ++i) {
    std::vector<Stop> order = zigzag(problem.stops, circle, i / 2);
    if (i % 2 == 1) std::ranges::reverse(order);
    Tour tour(problem.stops);
    for (std::size_t hop = 0; hop < tour.size(); ++hop)
      tour[hop] = nearest[order[hop] * problem.stops + order[hop + 1]];
    if (std::ranges::count(tour, kNone) > 0) continue;
    if (!problem.same_nic || problem.arcs[tour.front()].nic == problem.arcs[tour.back()].nic)
      tours.push_back(std::move(tour));
  }
  return tours;
}

}  // namespace xtopo
