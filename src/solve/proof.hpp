// Put any price on each resource. If every tour costs at least `cheapest`, then all the tours
// together deliver at most (the price of all the capacity) / cheapest. Every bound has this form.
#pragma once

#include "solve/tour_finder.hpp"

namespace xtopo::solve {

struct Proof {
  /// Why every tour costs that much: it must leave or enter `vertices`, it must use a number of
  /// inner arcs, or an exhaustive search found none cheaper.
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

  /// Whether `count` tours could deliver `target`, given that uses come in whole numbers.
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

/// The best fractional mix of tours, and the prices that prove it so.
struct Relaxation {
  std::optional<Proof> proof;
  Flows flows;
};
/// Stops early once it is clear that `known_bound` cannot be lowered.
Relaxation solve_relaxation(const Problem& problem, TourFinder& finder, Budget& budget,
                            double known_bound);

/// `count` tours within the quotas, or none. It takes the tours that the fractional solution has
/// most of, solves again for what is left, and so on. `start` is a solution to draw tours from.
Tours round_relaxation(const Problem& problem, TourFinder& finder, Budget& budget,
                       const Flows& start, std::vector<int> quota, std::size_t count);

}  // namespace xtopo::solve
