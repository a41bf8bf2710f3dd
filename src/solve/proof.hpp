// Every bound here comes from LP duality. Give each resource any price. If every tour costs at
// least `cheapest`, the tours deliver at most sum(price x capacity) / cheapest.
#pragma once

#include "solve/tour_finder.hpp"

namespace xtopo::solve {

struct Proof {
  /// Why every tour costs at least `cheapest`: it must leave or enter `vertices`, it must use a
  /// fixed number of inner arcs, or an exhaustive search found no cheaper tour.
  enum class Kind { leaving, entering, inner_arcs, prices };

  Kind kind = Kind::prices;
  std::vector<Vertex> vertices;  ///< The set that a tour must leave or enter.
  std::vector<std::pair<ResourceId, Cost>> prices;
  Cost cheapest = 1;
  double bound = 0;

  void compute_bound(const Problem& problem) {
    double total = 0;
    for (const auto& [resource, price] : prices)
      total += problem.capacities[resource] * static_cast<double>(price);
    bound = total / static_cast<double>(cheapest);
  }

  /// Whether `count` tours could deliver `target`, given that use counts are integers.
  [[nodiscard]] bool admits(const Problem& problem, std::size_t count, double target) const {
    if (bound == 0) return false;
    double total = 0;
    for (const auto& [resource, price] : prices)
      total += quota_of(problem.capacities[resource], count, target) * static_cast<double>(price);
    return total * (1 + 1e-9) >= static_cast<double>(count) * static_cast<double>(cheapest);
  }
};

/// Proofs that need no search: a tour must enter and leave each vertex, and each cluster of them.
std::vector<Proof> cut_proofs(const Problem& problem);

using Flows = std::vector<std::pair<Tour, double>>;

/// The LP relaxation's solution: a fractional flow on each tour, and the prices that bound it.
struct Relaxation {
  std::optional<Proof> proof;
  Flows flows;
};
/// Stops early once it is clear that `known_bound` cannot be lowered.
Relaxation solve_relaxation(const Problem& problem, TourFinder& finder, Budget& budget,
                            double known_bound);

/// Returns `count` tours within the quotas, or none, by diving: it fixes the tour with the largest
/// flow, solves the relaxation again for the rest, and repeats. `start` supplies candidate tours.
Tours round_relaxation(const Problem& problem, TourFinder& finder, Budget& budget,
                       const Flows& start, std::vector<int> quota, std::size_t count);

}  // namespace xtopo::solve
