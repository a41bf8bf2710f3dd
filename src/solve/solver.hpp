// Finds the best packing that it can for one Problem, trying the cheapest methods first: cut bounds
// and a construction, then a short run of negotiated congestion, and only then the exact LP bound.
#pragma once

#include <limits>

#include "solve/proof.hpp"

namespace xtopo::solve {

/// The search stops at this share of the bound. It is a little over 99%, to allow for rounding.
inline constexpr double kCloseEnough = 0.9901;
/// The most inner vertices for which the exact bound is tried. Its work doubles with each one.
inline constexpr std::size_t kMostVerticesForExactBound = 16;

/// How hard one round of the search tries.
struct Effort {
  std::size_t counts;          ///< How many different tour counts to try.
  std::size_t turns_per_tour;  ///< How many reroutes are allowed per tour.
};

/// The result for one tour count is independent of earlier attempts, and each round tries counts in
/// ascending order within its own budget. Allowing more tours therefore only adds attempts, and
/// never lowers the bandwidth.
class Solver {
 public:
  /// The problem must pass may_have_tour(), and `cuts` are its cut_proofs(). Both must outlive the
  /// solver. `counts` lists the numbers of tours that are allowed, ascending. `steps` is the budget
  /// of each round.
  Solver(const Problem& problem, std::span<const Proof> cuts, std::vector<std::size_t> counts,
         std::int64_t steps);

  /// For a bound that the caller has proven in another way.
  void aim_no_higher_than(double bound) { outside_bound_ = bound; }
  [[nodiscard]] double bound() const { return std::min(best_proof().bound, outside_bound_); }

  /// Maximises the bandwidth and returns it. Within 1% of the bound it prefers fewer tours.
  double maximise();
  /// Tries only to deliver `target`, with few tours. It solves the linear programme only if
  /// `thorough` is set and the problem is small.
  bool reach(double target, bool thorough);

  [[nodiscard]] const Tours& tours() const { return tours_; }
  /// 0 if no tour has been found.
  [[nodiscard]] double bandwidth() const { return bandwidth_; }
  [[nodiscard]] const Proof& best_proof() const { return best_; }
  /// Whether the proofs show that no allowed tour count can deliver 1% more.
  [[nodiscard]] bool is_best_for_counts() const;
  [[nodiscard]] bool ran_out() const { return ran_out_; }

 private:
  [[nodiscard]] bool admitted(std::size_t count, double target) const;
  [[nodiscard]] double ceiling(std::size_t count, double above) const;
  [[nodiscard]] double goal() const;
  [[nodiscard]] bool is_large() const {
    return problem_.vertices - problem_.first_inner() > kMostVerticesForExactBound;
  }

  void keep_if_better(std::span<const Tour> tours, double bandwidth);
  void construct();
  bool find_first_tour();
  void relax();
  double attempt(std::size_t count, double target, std::size_t turns);
  bool try_for_goal(Effort effort);
  bool try_cheaply(Effort effort);
  bool try_whole_flows();
  bool dive_for_goal();
  void settle_below_goal();

  const Problem& problem_;
  std::int64_t steps_;
  Budget budget_;
  bool ran_out_ = false;
  TourFinder finder_;
  std::vector<std::size_t> counts_;
  std::span<const Proof> cuts_;
  std::optional<Proof> exact_;  ///< From the linear programme.
  Proof best_;
  Tours constructed_;
  Flows flows_;
  double outside_bound_ = std::numeric_limits<double>::infinity();
  std::optional<double> target_;
  Tours tours_;
  double bandwidth_ = 0;
};

}  // namespace xtopo::solve
