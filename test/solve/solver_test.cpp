// Each part of the solver alone, on small graphs that have nothing to do with GPUs.
#include "solve/solver.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "solve/constructions.hpp"
#include "solve/packing.hpp"

namespace xtopo::solve {
namespace {

constexpr std::int64_t kPlenty = 100'000'000;

/// Gives the arc a resource of its own.
void connect(Problem& problem, Arc arc, double capacity) {
  arc.first_use = problem.uses.size();
  problem.uses.push_back(problem.capacities.size());
  arc.end_use = problem.uses.size();
  problem.arcs.push_back(arc);
  problem.capacities.push_back(capacity);
}

/// `capacity_of()` is asked for each pair of vertices, and gives 0 to leave that arc out.
Problem graph_of(Vertex vertices, const std::function<double()>& capacity_of) {
  Problem problem;
  problem.vertices = vertices;
  for (Vertex from = 0; from < vertices; ++from) {
    for (Vertex to = 0; to < vertices; ++to) {
      if (const double capacity = from == to ? 0 : capacity_of(); capacity > 0)
        connect(problem, {from, to}, capacity);
    }
  }
  return problem;
}

Problem complete_graph(Vertex vertices) {
  return graph_of(vertices, [] { return 1; });
}

Problem random_graph(std::mt19937& random) {
  return graph_of(3 + random() % 5, [&] { return random() % 5; });
}

void extend(const Problem& problem, Tour& path, unsigned visited, Tours& all) {
  const Vertex at = path.empty() ? 0 : problem.arcs[path.back()].to;
  if (path.size() == problem.vertices) all.push_back(path);
  for (ArcId id = 0; id < problem.arcs.size(); ++id) {
    const Arc& arc = problem.arcs[id];
    const bool is_last = path.size() + 1 == problem.vertices;
    if (arc.from != at || (visited >> arc.to & 1) != 0 || (arc.to == 0) != is_last) continue;
    path.push_back(id);
    extend(problem, path, visited | 1U << arc.to, all);
    path.pop_back();
  }
}

Tours every_tour(const Problem& problem) {
  Tours all;
  Tour path;
  extend(problem, path, 0, all);
  return all;
}

Cost least_cost(const Tours& tours, const std::vector<Cost>& costs) {
  Cost least = kForbidden;
  for (const Tour& tour : tours) least = std::min(least, cost_of(tour, costs));
  return least;
}

/// Checks a proof against every tour, and returns its bound.
double checked_bound(const Problem& problem, const Proof& proof) {
  std::vector<Cost> prices(problem.capacities.size());
  for (const auto& [resource, price] : proof.prices) prices[resource] = price;
  std::vector<Cost> costs;
  price_arcs(problem, prices, costs);
  EXPECT_GE(least_cost(every_tour(problem), costs), proof.cheapest);
  return proof.bound;
}

int most_uses(const Problem& problem, const Tours& tours) {
  std::vector<int> load(problem.capacities.size());
  for (const Tour& tour : tours) add_load(problem, tour, 1, load);
  return std::ranges::max(load);
}

TEST(TourFinder, FindsTheCheapestTourOrProvesThatThereIsNone) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Problem problem = random_graph(random);
    std::vector<Cost> costs(problem.arcs.size());
    std::ranges::generate(costs, [&] { return random() % 20; });
    const Tours all = every_tour(problem);
    Budget budget(kPlenty);
    TourFinder finder(problem, budget);

    const TourFinder::Result found = finder.cheapest(costs, kForbidden, kPlenty);
    EXPECT_TRUE(found.exact);
    EXPECT_EQ(found.cost, least_cost(all, costs));
    EXPECT_EQ(std::ranges::count(all, found.tour), all.empty() ? 0 : 1);
    EXPECT_TRUE(finder.cheapest(costs, found.cost, kPlenty).tour.empty());
  }
}

TEST(TourFinder, ReturnsToTheDepotByTheGroupThatItLeftBy) {
  Problem problem;
  problem.vertices = problem.groups = 2;
  problem.has_depot = true;
  for (const Arc arc : {Arc{0, 1, 0}, Arc{1, 0, 0}, Arc{0, 1, 1}, Arc{1, 0, 1}})
    connect(problem, arc, 1);
  Budget budget(kPlenty);
  EXPECT_EQ(
      TourFinder(problem, budget).cheapest(std::vector<Cost>{1, 9, 7, 2}, kForbidden, kPlenty).tour,
      (Tour{2, 3}));
}

TEST(TourFinder, SaysWhenItRanOutOfSteps) {
  const Problem problem = complete_graph(14);
  std::mt19937 random(1);
  std::vector<Cost> costs(problem.arcs.size());
  std::ranges::generate(costs, [&] { return random() % 1000; });
  Budget budget(kPlenty);
  TourFinder finder(problem, budget);
  EXPECT_FALSE(finder.cheapest(costs, kForbidden, 1).exact);
}

TEST(TourFinder, ImprovesATourBySwappingSegments) {
  const Problem problem = complete_graph(5);
  std::vector<Cost> costs;
  for (const Arc& arc : problem.arcs) costs.push_back(arc.to == (arc.from + 1) % 5 ? 1 : 10);
  Budget budget(kPlenty);
  Tour tour = {1, 10, 13, 7, 16};  // 0 2 3 1 4
  ASSERT_EQ(cost_of(tour, costs), 32);
  TourFinder(problem, budget).improve(costs, tour);
  EXPECT_EQ(cost_of(tour, costs), 5);
}

// Flows that fit and prices that hold for every tour prove each other optimal if their values meet.
TEST(Simplex, GivesFlowsAndPricesOfEqualValue) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Problem problem = random_graph(random);
    if (every_tour(problem).empty()) continue;
    Budget budget(kPlenty);
    TourFinder finder(problem, budget);
    const Relaxation relaxation = solve_relaxation(problem, finder, budget, 1e9);

    double total = 0;
    std::vector<double> room = problem.capacities;
    for (const auto& [tour, flow] : relaxation.flows) {
      total += flow;
      for (const ArcId arc : tour) room[problem.uses_of(arc).front()] -= flow;
    }
    EXPECT_GT(std::ranges::min(room), -1e-4);
    EXPECT_NEAR(checked_bound(problem, relaxation.proof.value()), total, 1e-4);
    for (const Proof& cut : cut_proofs(problem))
      EXPECT_GT(checked_bound(problem, cut), total - 1e-4);
  }
}

TEST(Packing, FitsSevenDisjointToursIntoTheCompleteGraphOfEight) {
  const Problem problem = complete_graph(8);
  Budget budget(kPlenty);
  TourFinder finder(problem, budget);
  Packing packing(problem, finder, std::vector<int>(problem.capacities.size(), 1));
  ASSERT_TRUE(packing.fill(7));
  for (int turn = 0; turn < 10'000 && !packing.fits(); ++turn) packing.negotiate();
  EXPECT_EQ(most_uses(problem, packing.tours()), 1);
  EXPECT_EQ(packing.bandwidth(), 7);
}

// Tillson showed that 4 and 6 are the only sizes whose arcs cannot be split into tours.
TEST(Packing, NeverClaimsAFitThatIsImpossible) {
  const Problem problem = complete_graph(4);
  Budget budget(kPlenty);
  TourFinder finder(problem, budget);
  Packing packing(problem, finder, std::vector<int>(problem.capacities.size(), 1));
  ASSERT_TRUE(packing.fill(3));
  for (int turn = 0; turn < 500; ++turn) {
    ASSERT_FALSE(packing.fits());
    packing.negotiate();
  }
  EXPECT_FALSE(Packing(problem, finder, std::vector<int>(problem.capacities.size(), 0)).fill(1));
}

TEST(Walecki, UsesEachArcOfACompleteGraphOnceOrTwice) {
  for (Vertex size = 3; size < 12; ++size) {
    const Problem problem = complete_graph(size);
    const Tours disjoint = walecki_tours(problem, Sharing::none, 99);
    EXPECT_EQ(disjoint.size(), (size - 1) / 2 * 2);
    EXPECT_EQ(most_uses(problem, disjoint), 1);
    const Tours shared = walecki_tours(problem, Sharing::twice, 99);
    EXPECT_EQ(shared.size(), 2 * (size - 1));
    EXPECT_EQ(most_uses(problem, shared), 2);
  }
}

TEST(Backtracking, FitsSevenToursIntoTheCompleteGraphOfEightButNotThreeIntoThatOfFour) {
  const auto disjoint = [](const Problem& problem) {
    return tours_by_backtracking(problem, std::vector<int>(problem.capacities.size(), 1),
                                 problem.vertices - 1, kPlenty);
  };
  const Problem eight = complete_graph(8);
  EXPECT_EQ(disjoint(eight).size(), 7U);
  EXPECT_EQ(most_uses(eight, disjoint(eight)), 1);
  EXPECT_TRUE(disjoint(complete_graph(4)).empty());
}

TEST(Rounding, FindsWholeToursWithinTheQuotas) {
  const Problem problem = complete_graph(6);
  Budget budget(kPlenty);
  TourFinder finder(problem, budget);
  const Tours tours = round_relaxation(problem, finder, budget, {},
                                       std::vector<int>(problem.capacities.size(), 2), 10);
  EXPECT_EQ(tours.size(), 10U);
  EXPECT_EQ(most_uses(problem, tours), 2);
}

}  // namespace
}  // namespace xtopo::solve
