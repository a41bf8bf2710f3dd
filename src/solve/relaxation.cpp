// The exact bound: the linear programme "send any flow along each tour, within every capacity, and
// maximise the sum". There are far too many tours to list, so the revised simplex method asks the
// TourFinder for one that is cheap under the current prices. A pivot costs about rows x tours in
// use.
//
// The bound does not depend on floating-point accuracy. Prices are rounded to integers, and the
// bound is then computed from those, with an exact search for the cheapest tour.
#include <algorithm>
#include <cmath>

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

class Simplex {
 public:
  explicit Simplex(const Problem& problem)
      : problem_(problem),
        rows_(problem.capacities.size()),
        inverse_(rows_ * rows_),
        values_(rows_),
        prices_(rows_),
        basis_(rows_),
        column_(rows_) {
    for (std::size_t row = 0; row < rows_; ++row) {
      inverse_[row * rows_ + row] = 1;
      // Many capacities are equal, and ties make the method cycle, so each is perturbed a little.
      values_[row] =
          problem.capacities[row] * (1 + static_cast<double>(scramble(row) % 1024 + 1) * 1e-9);
    }
  }

  [[nodiscard]] double total() const { return total_; }
  [[nodiscard]] const std::vector<double>& prices() const { return prices_; }

  /// Frees resources that have a negative price, until none has.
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
        gain -= prices_[resource];
        const double* const used = &inverse_[resource * rows_];
        for (std::size_t row = 0; row < rows_; ++row) column_[row] += used[row];
      }
    }
    return pivot(std::move(tour), gain, budget);
  }

  std::vector<std::pair<Tour, double>> flows() && {
    std::vector<std::pair<Tour, double>> all;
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
    for (std::size_t row = 0; row < rows_; ++row) {
      if (column_[row] < kSmallestPivot) continue;
      if (!leaving || values_[row] * column_[*leaving] < values_[*leaving] * column_[row])
        leaving = row;
    }
    if (!leaving) return false;

    const std::size_t out = *leaving;
    const auto eliminate = [&](double* vector) {
      const double factor = vector[out] / column_[out];
      for (std::size_t row = 0; row < rows_; ++row) vector[row] -= factor * column_[row];
      vector[out] = factor;
      budget.spend(rows_ / 4);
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
  std::size_t rows_;
  std::vector<double> inverse_;  ///< Of the basis, column by column.
  std::vector<double> values_;
  std::vector<double> prices_;
  Tours basis_;
  std::vector<double> column_;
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

}  // namespace

Relaxation solve_relaxation(const Problem& problem, TourFinder& finder, Budget& budget,
                            double known_bound) {
  // A tour improves the solution only if it costs less than 1.
  constexpr auto kWorthwhile = static_cast<Cost>(kPriceScale * (1 - 1e-8));
  // Any such tour will do, so the search starts short, and grows 16-fold until it finds one or
  // proves that there is none.
  const auto quick = static_cast<std::int64_t>(8 * problem.vertices * problem.vertices);
  Simplex simplex(problem);
  Relaxation result;
  std::vector<Cost> prices(problem.capacities.size());
  std::vector<Cost> costs;
  while (!budget.spent() && simplex.total() < known_bound * (1 - 1e-6)) {
    std::ranges::transform(simplex.prices(), prices.begin(), [](double price) {
      return price < kTiny ? 0 : static_cast<Cost>(std::min(price, 1.0) * kPriceScale + 1);
    });
    price_arcs(problem, prices, costs);
    TourFinder::Result found;
    for (std::int64_t steps = quick;
         steps == quick || (found.tour.empty() && !found.exact && !budget.spent()); steps *= 16) {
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

}  // namespace xtopo::solve
