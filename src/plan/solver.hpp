// Drives one Problem from a first tour to the best packing it can find, cheapest means first: cut
// bounds and a construction, then a short negotiation, and only then the exact bound.
#pragma once

#include "plan/proof.hpp"

namespace xtopo {

/// A plan within this share of a bound is called optimal.
inline constexpr double kCloseEnough = 0.9901;
/// The most physical GPUs for which the exact bound is tried.
inline constexpr std::size_t kMostGpusForExactBound = 16;

class Solver {
 public:
  /// `counts` lists the numbers of tours that are allowed, ascending from 1.
  Solver(const Problem& problem, Tour first, std::vector<std::size_t> counts, Budget& budget);

  /// Delivers the most, and among plans within 1% of the bound, with the fewest tours it can.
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
  bool sweep(std::size_t attempts, std::size_t turns);
  void climb();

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

}  // namespace xtopo
