// The exact bound: the linear programme "send any flow along each tour, within every capacity, and
// maximise the sum". There are too many tours to list, so the revised simplex method generates
// columns: it asks the TourFinder for a tour that is cheap at the current dual prices. A pivot
// costs about rows x tours in use.
//
// The bound does not depend on floating-point accuracy. Prices are rounded to integers, and the
// bound is then computed from those, with an exact search for the cheapest tour.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "solve/proof.hpp"

namespace xtopo::solve {
namespace {

/// A price of 1 as an integer cost. It keeps rounding far below the 1% that counts as optimal, and
/// a tour's cost below kForbidden.
constexpr double kPriceScale = 0x1p36;
/// A price or flow below this is rounding error.
constexpr double kTiny = 1e-9;
/// Dividing by a smaller pivot would magnify rounding error.
constexpr double kSmallestPivot = 1e-7;

/// The rows of the programme. Each row is one resource, or two resources with equal loads.
struct Constraints {
  std::vector<std::uint32_t> of_resource;
  std::vector<double> capacities;
};

Constraints one_row_each(std::vector<double> capacities) {
  Constraints rows{std::vector<std::uint32_t>(capacities.size()), std::move(capacities)};
  std::iota(rows.of_resource.begin(), rows.of_resource.end(), 0);
  return rows;
}

/// If arc 2k + 1 is always the reverse of arc 2k, over resources of equal capacity, then some
/// optimum gives each tour and its reverse equal flows. A resource and its twin in the reverse
/// direction can then share a row, which makes the programme about five times cheaper to solve.
std::optional<Constraints> twinned_rows(const Problem& problem) {
  if (problem.arcs.size() % 2 != 0) return {};
  std::vector<std::uint64_t> users(problem.capacities.size());
  std::vector<std::uint64_t> reverse_users(users.size());
  for (ArcId id = 0; id < problem.arcs.size(); ++id) {
    const Arc& arc = problem.arcs[id];
    const Arc& reverse = problem.arcs[id ^ 1];
    if (arc.from != reverse.to || arc.group != reverse.group) return {};
    for (const ResourceId resource : problem.uses_of(id)) {
      users[resource] += scramble(id);
      reverse_users[resource] += scramble(id ^ 1);
    }
  }
  Constraints rows;
  for (ResourceId resource = 0; resource < users.size(); ++resource) {
    // A resource with no twin keeps its own row. The bound is valid whichever rows are merged.
    const ResourceId twin = std::min<ResourceId>(
        resource, std::ranges::find(users, reverse_users[resource]) - users.begin());
    if (problem.capacities[twin] != problem.capacities[resource]) return {};
    rows.of_resource.push_back(twin < resource ? rows.of_resource[twin] : rows.capacities.size());
    if (twin == resource) rows.capacities.push_back(0);
    rows.capacities[rows.of_resource.back()] += problem.capacities[resource];
  }
  return rows.capacities.size() < users.size() ? std::optional(std::move(rows)) : std::nullopt;
}

class Simplex {
 public:
  Simplex(const Problem& problem, const Constraints& rows)
      : problem_(problem),
        row_of_(rows.of_resource),
        rows_(rows.capacities.size()),
        inverse_(rows_ * rows_),
        values_(rows_),
        prices_(rows_),
        basis_(rows_),
        column_(rows_) {
    for (std::size_t row = 0; row < rows_; ++row) {
      inverse_[row * rows_ + row] = 1;
      // Many capacities are equal, and ties make the method cycle, so each is perturbed a little.
      values_[row] =
          rows.capacities[row] * (1 + static_cast<double>(scramble(row) % 1024 + 1) * 1e-9);
    }
  }

  [[nodiscard]] double total() const { return total_; }
  [[nodiscard]] const std::vector<double>& prices() const { return prices_; }

  /// Pivots in the slack variables of rows with negative prices, until no price is negative.
  void release_slack(Budget& budget) {
    while (!budget.spent()) {
      const auto lowest = std::ranges::min_element(prices_);
      if (*lowest > -kTiny) return;
      std::copy_n(&inverse_[(lowest - prices_.begin()) * rows_], rows_, column_.begin());
      if (!pivot({}, -*lowest, budget)) return;
    }
  }

  bool enter(Tour tour, Budget& budget) {
    std::ranges::fill(column_, 0);
    double gain = 1;
    for (const ArcId arc : tour) {
      for (const ResourceId resource : problem_.uses_of(arc)) {
        gain -= prices_[row_of_[resource]];
        const double* const used = &inverse_[row_of_[resource] * rows_];
        for (std::size_t row = 0; row < rows_; ++row) column_[row] += used[row];
      }
    }
    return pivot(std::move(tour), gain, budget);
  }

  Flows flows() && {
    Flows all;
    for (std::size_t row = 0; row < rows_; ++row) {
      if (!basis_[row].empty() && values_[row] > kTiny)
        all.emplace_back(std::move(basis_[row]), values_[row]);
    }
    return all;
  }

 private:
  /// Brings `column_` into the basis. An empty tour is a resource's slack.
  bool pivot(Tour tour, double gain, Budget& budget) {
    std::optional<std::size_t> leaving;
    entries_.clear();
    for (std::size_t row = 0; row < rows_; ++row) {
      if (std::abs(column_[row]) > 1e-12) entries_.emplace_back(row, column_[row]);
      if (column_[row] < kSmallestPivot) continue;
      if (!leaving || values_[row] * column_[*leaving] < values_[*leaving] * column_[row])
        leaving = row;
    }
    if (!leaving) return false;

    const std::size_t out = *leaving;
    const auto eliminate = [&](double* vector) {
      const double factor = vector[out] / column_[out];
      for (const auto& [row, value] : entries_) vector[row] -= factor * value;
      vector[out] = factor;
      budget.spend(entries_.size() / 4);
      return factor * gain;
    };
    total_ += eliminate(values_.data());
    for (std::size_t resource = 0; resource < rows_; ++resource) {
      double* const vector = &inverse_[resource * rows_];
      if (std::abs(vector[out]) > 1e-12) prices_[resource] += eliminate(vector);
    }
    budget.spend(2 * rows_);
    basis_[out] = std::move(tour);
    return true;
  }

  const Problem& problem_;
  const std::vector<std::uint32_t>& row_of_;
  std::size_t rows_;
  std::vector<double> inverse_;  ///< The inverse of the basis, in column-major order.
  std::vector<double> values_;
  std::vector<double> prices_;
  Tours basis_;
  std::vector<double> column_;
  std::vector<std::pair<std::size_t, double>> entries_;  ///< The nonzero entries of `column_`.
  double total_ = 0;
};

Proof make_proof(const Problem& problem, const std::vector<Cost>& prices, Cost cheapest) {
  Proof proof;
  for (ResourceId resource = 0; resource < prices.size(); ++resource) {
    if (prices[resource] > 0) proof.prices.emplace_back(resource, prices[resource]);
  }
  proof.cheapest = cheapest;
  proof.compute_bound(problem);
  return proof;
}

/// Stops once the total flow reaches `enough`. Tries the `known` tours before searching for more.
Relaxation maximise_flow(const Problem& problem, const Constraints& rows, const Tours& known,
                         TourFinder& finder, Budget& budget, double enough) {
  // A tour improves the solution only if it costs less than 1.
  constexpr auto kWorthwhile = static_cast<Cost>(kPriceScale * (1 - 1e-8));
  // Any such tour will do, so the search starts short, and grows 16-fold until it finds one or
  // proves that there is none.
  const auto quick = static_cast<std::int64_t>(8 * problem.vertices * problem.vertices);
  Simplex simplex(problem, rows);
  Relaxation result;
  std::vector<Cost> prices(problem.capacities.size());
  std::vector<Cost> costs;
  while (!budget.spent() && simplex.total() < enough * (1 - 1e-6)) {
    for (ResourceId resource = 0; resource < prices.size(); ++resource) {
      const std::size_t row = rows.of_resource[resource];
      const double price = simplex.prices()[row];
      prices[resource] = rows.capacities[row] == 0 ? kForbidden
                         : price < kTiny
                             ? 0
                             : static_cast<Cost>(std::min(price, 1.0) * kPriceScale + 1);
    }
    price_arcs(problem, prices, costs);
    TourFinder::Result found{{}, kWorthwhile, false};
    for (const Tour& tour : known) {
      if (const Cost cost = cost_of(tour, costs); cost < found.cost) found = {tour, cost, false};
    }
    budget.spend(known.size() * problem.vertices / 4);
    for (std::int64_t steps = quick; found.tour.empty() && !found.exact && !budget.spent();
         steps *= 16) {
      found = finder.cheapest(costs, kWorthwhile, std::min(steps, budget.left()));
    }
    if (found.exact && found.cost > 0) {
      Proof proof = make_proof(problem, prices, found.cost);
      if (!result.proof || proof.bound <= result.proof->bound) result.proof = std::move(proof);
    }
    if (found.tour.empty() || !simplex.enter(std::move(found.tour), budget)) break;
    simplex.release_slack(budget);
  }
  result.flows = std::move(simplex).flows();
  return result;
}

}  // namespace

Relaxation solve_relaxation(const Problem& problem, TourFinder& finder, Budget& budget,
                            double known_bound) {
  const std::optional<Constraints> twinned = twinned_rows(problem);
  if (!twinned)
    return maximise_flow(problem, one_row_each(problem.capacities), {}, finder, budget,
                         known_bound);

  Relaxation result = maximise_flow(problem, *twinned, {}, finder, budget, known_bound);
  Flows both_ways;
  for (auto& [tour, flow] : result.flows) {
    both_ways.emplace_back(tour, flow / 2);
    std::ranges::reverse(tour);
    for (ArcId& arc : tour) arc ^= 1;
    both_ways.emplace_back(std::move(tour), flow / 2);
  }
  result.flows = std::move(both_ways);
  return result;
}

Tours round_relaxation(const Problem& problem, TourFinder& finder, Budget& budget,
                       const Flows& start, std::vector<int> quota, std::size_t count) {
  // The number of tours tried at each level of the dive before it backtracks.
  constexpr std::size_t kChoices = 6;
  Tours known;
  const auto solve_rest = [&](std::size_t rest, const Flows& last) -> std::optional<Flows> {
    for (const auto& [tour, flow] : last) {
      if (std::ranges::count(known, tour) == 0) known.push_back(tour);
    }
    const Constraints rows = one_row_each({quota.begin(), quota.end()});
    Flows flows =
        maximise_flow(problem, rows, known, finder, budget, static_cast<double>(rest)).flows;
    double total = 0;
    for (const auto& [tour, flow] : flows) total += flow;
    if (total < static_cast<double>(rest) - 1e-4) return {};
    std::ranges::stable_sort(flows, std::greater{}, [](const auto& entry) { return entry.second; });
    return flows;
  };

  Tours taken;
  const auto extend = [&](const auto& again, const Flows& last) -> bool {
    if (std::ranges::min(quota) < 0) return false;
    if (taken.size() == count) return true;
    const std::optional<Flows> flows = solve_rest(count - taken.size(), last);
    for (std::size_t i = 0; flows && i < std::min(flows->size(), kChoices) && !budget.spent();
         ++i) {
      const auto& [tour, flow] = (*flows)[i];
      const std::size_t copies =
          std::clamp<std::size_t>(static_cast<std::size_t>(flow + 1e-4), 1, count - taken.size());
      taken.insert(taken.end(), copies, tour);
      add_load(problem, tour, -static_cast<int>(copies), quota);
      if (again(again, *flows)) return true;
      add_load(problem, tour, static_cast<int>(copies), quota);
      taken.resize(taken.size() - copies);
    }
    return false;
  };
  return extend(extend, start) ? taken : Tours{};
}

}  // namespace xtopo::solve
