// Drives one Problem from a first tour to the best packing it can find, cheapest means first: cut
// bounds and a construction, then a short negotiation, and only then the exact bound.
#pragma once

#include "solve/proof.hpp"

namespace xtopo::solve {

/// The search stops at this share of the bound. It is a little over 99%, to allow for rounding.
inline constexpr double kCloseEnough = 0.9901;
/// The most inner vertices for which the exact bound is tried. Its work doubles with each one.
inline constexpr std::size_t kMostVerticesForExactBound = 16;

/// How hard one round of the search tries.
struct Effort {
  std::size_t counts;          ///< How many numbers of tours.
  std::size_t turns_per_tour;  ///< How often it may reroute, for each tour.
};

class Solver {
 public:
  /// `counts` lists the numbers of tours that are allowed, ascending from 1.
  Solver(const Problem& problem, Tour first, std::vector<std::size_t> counts, Budget& budget);

  /// Delivers the most, and among answers within 1% of the bound, with the fewest tours it can.
  void maximise();
  /// Tries only to deliver `target`, with few tours.
  bool reach(double target);

  [[nodiscard]] const Tours& tours() const { return tours_; }
  [[nodiscard]] double bandwidth() const { return bandwidth_; }
  [[nodiscard]] const Proof& best_proof() const;
  /// Whether the proofs leave no allowed count of tours a way to deliver 1% more.
  [[nodiscard]] bool is_best_for_counts() const;

 private:
  [[nodiscard]] std::vector<int> quotas(std::size_t count, double target) const;
  [[nodiscard]] bool admitted(std::size_t count, const std::vector<int>& quota) const;
  [[nodiscard]] double ceiling(std::size_t count) const;
  [[nodiscard]] double goal() const;
  void keep_if_better(std::span<const Tour> tours, double bandwidth);
  void construct();
  void relax();
  bool attempt(std::size_t count, double target, std::size_t turns);
  bool try_for_goal(Effort effort);
  void settle_below_goal();

  const Problem& problem_;
  Budget& budget_;
  TourFinder finder_;
  std::vector<std::size_t> counts_;
  std::vector<Proof> proofs_;
  std::vector<std::pair<Tour, double>> flows_;
  std::optional<double> target_;
  Tours tours_;
  double bandwidth_ = 0;
};

}  // namespace xtopo::solve
