#include "solve/solver.hpp"

#include <algorithm>
#include <cmath>

#include "solve/packing.hpp"
#include "solve/walecki.hpp"

namespace xtopo::solve {

namespace {

// The rounds of the search, cheapest first. Most problems that can reach their bound do so with the
// first count that the bounds admit, within a few turns for each tour. The later rounds start from
// the linear programme's solution, and are for degraded and irregular graphs.
constexpr Effort kFirstTry{.counts = 1, .turns_per_tour = 24};
constexpr Effort kAfterRelaxation{.counts = 6, .turns_per_tour = 20};
constexpr Effort kLastTry{.counts = 12, .turns_per_tour = 80};
// reach() only chooses among equally good answers, so it gives up sooner.
constexpr Effort kFirstTryToReach{.counts = 1, .turns_per_tour = 2};
constexpr Effort kLastTryToReach{.counts = 6, .turns_per_tour = 10};
constexpr std::size_t kTurnsPerTourBelowGoal = 20;

/// Bandwidths are searched for to this precision, a tenth of what counts as optimal.
constexpr double kPrecision = 1.001;
/// Below the goal, a gain of less than half a percent is not worth another attempt.
constexpr double kLeastGain = 0.005;

}  // namespace

Solver::Solver(const Problem& problem, Tour first, std::vector<std::size_t> counts, Budget& budget)
    : problem_(problem),
      budget_(budget),
      finder_(problem, budget),
      counts_(std::move(counts)),
      proofs_(cut_proofs(problem)),
      tours_{std::move(first)} {
  std::vector<int> load(problem.capacities.size());
  add_load(problem, tours_.front(), 1, load);
  bandwidth_ = delivered(problem, 1, load);
}

const Proof& Solver::best_proof() const {
  // Of equal bounds, the first is the easiest to explain.
  const Proof* best = &proofs_.front();
  for (const Proof& proof : proofs_) {
    if (proof.bound < best->bound * (1 - 1e-7)) best = &proof;
  }
  return *best;
}

double Solver::goal() const { return target_.value_or(best_proof().bound * kCloseEnough); }

void Solver::maximise() {
  construct();
  if (try_for_goal(kFirstTry)) return;
  relax();
  if (try_for_goal(kAfterRelaxation) || try_for_goal(kLastTry)) return;
  settle_below_goal();
}

bool Solver::reach(double target) {
  target_ = target;
  if (best_proof().bound < target) return false;
  construct();
  if (try_for_goal(kFirstTryToReach)) return true;
  relax();
  return try_for_goal(kLastTryToReach);
}

/// How often each resource may be used, if `count` tours are to deliver `target`.
std::vector<int> Solver::quotas(std::size_t count, double target) const {
  std::vector<int> quota(problem_.capacities.size());
  const double per_capacity = static_cast<double>(count) / target;
  for (ResourceId resource = 0; resource < quota.size(); ++resource) {
    quota[resource] =
        static_cast<int>(std::min(problem_.capacities[resource] * per_capacity + 1e-9, 1e6));
  }
  return quota;
}

bool Solver::admitted(std::size_t count, const std::vector<int>& quota) const {
  return std::ranges::all_of(proofs_,
                             [&](const Proof& proof) { return proof.admits(count, quota); });
}

/// The most that the proofs allow `count` tours to deliver, given that uses come in whole numbers.
double Solver::ceiling(std::size_t count) const {
  double low = bandwidth_;
  double high = best_proof().bound * kPrecision;
  if (!admitted(count, quotas(count, low * kPrecision))) return 0;
  while (high > low * kPrecision) {
    const double middle = (low + high) / 2;
    (admitted(count, quotas(count, middle)) ? low : high) = middle;
  }
  return low;
}

bool Solver::is_best_for_counts() const {
  return std::ranges::none_of(counts_, [&](std::size_t count) {
    return admitted(count, quotas(count, bandwidth_ / kCloseEnough));
  });
}

void Solver::keep_if_better(std::span<const Tour> tours, double bandwidth) {
  const double wanted = goal();
  const bool better =
      bandwidth >= wanted && bandwidth_ >= wanted
          ? std::pair(tours_.size(), bandwidth) > std::pair(tours.size(), bandwidth_)
          : bandwidth > bandwidth_ * (1 + 1e-9);
  if (!better || !std::ranges::binary_search(counts_, tours.size())) return;
  tours_.assign(tours.begin(), tours.end());
  bandwidth_ = bandwidth;
}

void Solver::construct() {
  for (const Sharing sharing : {Sharing::none, Sharing::twice}) {
    if (bandwidth_ >= goal()) return;
    const Tours tours = walecki_tours(problem_, sharing, counts_.back());
    std::vector<int> load(problem_.capacities.size());
    for (std::size_t count = 1; count <= tours.size(); ++count) {
      add_load(problem_, tours[count - 1], 1, load);
      keep_if_better(std::span(tours).first(count), delivered(problem_, count, load));
    }
  }
}

void Solver::relax() {
  if (problem_.vertices - problem_.first_inner() > kMostVerticesForExactBound) return;
  // Half of what is left, so that there is still work to spend on using the result.
  const std::int64_t reserve = budget_.left() / 2;
  budget_ = Budget(budget_.left() - reserve);
  Relaxation relaxation = solve_relaxation(problem_, finder_, budget_, best_proof().bound);
  budget_ = Budget(std::max<std::int64_t>(budget_.left(), 0) + reserve);
  if (relaxation.proof) proofs_.push_back(std::move(*relaxation.proof));
  flows_ = std::move(relaxation.flows);
}

bool Solver::attempt(std::size_t count, double target, std::size_t turns) {
  Packing packing(problem_, finder_, quotas(count, target));
  // Start from the fractional optimum, rounded down; or without one, from the best so far.
  double total = 0;
  for (const auto& [tour, flow] : flows_) total += flow;
  for (const auto& [tour, flow] : flows_) {
    for (auto copies = static_cast<int>(flow / total * static_cast<double>(count) + 1e-4);
         copies > 0; --copies)
      packing.offer(tour);
  }
  if (flows_.empty() && problem_.vertices > kMostVerticesForExactBound) {
    for (std::size_t i = 0; i < std::min(count, tours_.size()); ++i) packing.offer(tours_[i]);
  }
  if (!packing.fill(count)) return false;
  keep_if_better(packing.tours(), packing.bandwidth());
  for (std::size_t turn = 0; turn < turns && !packing.fits() && !budget_.spent(); ++turn) {
    packing.negotiate();
    if (packing.bandwidth() > bandwidth_ || packing.fits())
      keep_if_better(packing.tours(), packing.bandwidth());
  }
  return packing.fits();
}

/// Tries for the goal with the smallest counts that the proofs admit.
bool Solver::try_for_goal(Effort effort) {
  const double target = goal();
  for (const std::size_t count : counts_) {
    if (effort.counts == 0 || budget_.spent() || (bandwidth_ >= target && count >= tours_.size()))
      break;
    if (!admitted(count, quotas(count, target))) continue;
    --effort.counts;
    attempt(count, target, effort.turns_per_tour * count);
  }
  return bandwidth_ >= target;
}

/// For when the goal is out of reach. Tries the count with the highest possible bandwidth first. If
/// routing fails, lowers that count's target and tries again.
void Solver::settle_below_goal() {
  std::vector<double> targets;
  targets.reserve(counts_.size());
  for (const std::size_t count : counts_) targets.push_back(std::min(ceiling(count), goal()));
  while (!budget_.spent() && bandwidth_ < goal()) {
    const auto highest = std::ranges::max_element(targets);
    if (*highest < bandwidth_ * (1 + kLeastGain)) return;
    const std::size_t count = counts_[highest - targets.begin()];
    const std::vector<int> quota = quotas(count, *highest);
    attempt(count, *highest, kTurnsPerTourBelowGoal * count);
    // The next target is the highest at which some resource may be used once more.
    double next = 0;
    for (ResourceId resource = 0; resource < quota.size(); ++resource) {
      next = std::max(
          next, problem_.capacities[resource] * static_cast<double>(count) / (quota[resource] + 1));
    }
    *highest = std::min(next, *highest * (1 - kLeastGain));
    budget_.spend(quota.size());
  }
}

}  // namespace xtopo::solve
