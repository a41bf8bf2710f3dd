#include "solve/tour_finder.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>

#include "base/lists.hpp"
#include "solve/constructions.hpp"

namespace xtopo::solve {
namespace {

// A choice of next vertex is packed into 64 bits, so that sorting numbers orders the choices: by
// cost, then by a tie-break, then by vertex.
constexpr int kVertexBits = 11;
constexpr int kTieBits = 7;
constexpr std::uint64_t kVertexMask = (1U << kVertexBits) - 1;
static_assert(kMaxVertices <= kVertexMask &&
              std::bit_width(std::uint64_t{kForbidden - 1}) + kTieBits + kVertexBits <= 64);

}  // namespace

TourFinder::TourFinder(const Problem& problem, Budget& budget)
    : problem_(problem), budget_(budget), vertices_(problem.vertices) {}

/// Allocates on the first search, because many problems are solved without one.
void TourFinder::allocate_buffers() {
  if (!choices_.empty()) return;
  choices_.resize(vertices_ * vertices_);
  vertex_keys_.resize(vertices_);
  scarcity_.resize(vertices_);
  successors_.resize(vertices_ * vertices_);
  successor_count_.resize(vertices_);
  visited_.resize(vertices_);
  path_.resize(vertices_);
  for (Vertex vertex = 0; vertex < vertices_; ++vertex) vertex_keys_[vertex] = scramble(vertex);
  for (const Arc& arc : problem_.arcs) ++scarcity_[arc.to];
  for (std::uint64_t& arcs : scarcity_)
    arcs = std::min<std::uint64_t>(arcs / 2, 3) << (kTieBits - 2);
}

TourFinder::Result TourFinder::cheapest(std::span<const Cost> costs, Cost below, std::int64_t steps,
                                        std::optional<int> only_group) {
  allocate_buffers();
  // The cache has room for half of the states, or for one in eight steps if that is less.
  const std::size_t states = vertices_ << (std::min<std::size_t>(vertices_, 16) - 1);
  constexpr std::size_t kLargestCache = (1 << 19) - 1;
  const std::size_t wanted =
      std::bit_ceil(std::min<std::size_t>(
                        {states / 2, static_cast<std::size_t>(std::max<std::int64_t>(steps, 0)) / 8,
                         kLargestCache}) +
                    1);
  if (arrivals_.size() < wanted) arrivals_.resize(wanted);
  arrivals_mask_ = wanted - 1;

  Result result{{}, below};
  const std::vector<int> groups =
      only_group ? std::vector{*only_group} : groups_to_try(costs, below);
  for (const int group : groups) {
    if (steps <= 0 && group != groups.front()) return {std::move(result.tour), result.cost, false};
    load_choices(costs, group);
    const std::optional<Cost> least = reduce_choices();
    if (!least || *least >= result.cost) continue;
    order_choices();

    best_.clear();
    best_cost_ = result.cost - *least;
    const std::int64_t allowed = steps_left_ =
        std::max<std::int64_t>(steps, 2 * vertices_ * vertices_);
    ++calls_;
    search(0, 0, 0, scramble(++searches_) << 32);
    budget_.spend(allowed - steps_left_);
    steps -= allowed - steps_left_;
    if (steps_left_ <= 0) result.exact = false;
    if (!best_.empty()) result = {best_, *least + best_cost_, result.exact};
  }
  return result;
}

/// The groups that could give a tour cheaper than `below`, the cheapest first.
std::vector<int> TourFinder::groups_to_try(std::span<const Cost> costs, Cost below) {
  if (problem_.groups == 1) return {0};
  std::vector<Cost> in(problem_.groups, kForbidden);
  std::vector<Cost> out(problem_.groups, kForbidden);
  for (ArcId id = 0; id < costs.size(); ++id) {
    const Arc& arc = problem_.arcs[id];
    if (!problem_.at_depot(arc)) continue;
    Cost& least = (arc.from == 0 ? in : out)[arc.group];
    least = std::min(least, costs[id]);
  }
  std::vector<int> groups(problem_.groups);
  std::iota(groups.begin(), groups.end(), 0);
  std::erase_if(groups, [&](int group) { return in[group] + out[group] >= below; });
  std::ranges::sort(groups, {}, [&](int group) {
    return std::pair(in[group] + out[group], scramble(calls_ + group));
  });
  return groups;
}

void TourFinder::load_choices(std::span<const Cost> costs, int only_group) {
  // One pass over the arcs, and about four over the matrix to clear, reduce and sort it.
  budget_.spend(costs.size() + 4 * choices_.size());
  std::ranges::fill(choices_, Step{});
  // Among parallel arcs of equal cost, successive calls alternate between the first and the last.
  const Cost margin = calls_ % 2 == 1 ? 1 : 0;
  // Locals, since a store to the matrix would make the compiler load these members again.
  const std::span<const Arc> arcs = problem_.arcs;
  const std::span<Step> matrix = choices_;
  const std::size_t row_length = vertices_;
  for (ArcId id = 0; id < costs.size(); ++id) {
    const Arc& arc = arcs[id];
    if (arc.group != static_cast<std::uint16_t>(only_group) && problem_.at_depot(arc)) continue;
    Step& best = matrix[arc.from * row_length + arc.to];
    if (costs[id] - margin < best.cost) best = {costs[id], id};
  }
}

/// Subtracts the minimum from each row and column of the cost matrix, since every tour leaves and
/// enters each vertex once. Returns the total, or nothing if a row or column has no allowed arc.
std::optional<Cost> TourFinder::reduce_choices() {
  Cost total = 0;
  for (const auto& [across, along] :
       {std::pair(vertices_, std::size_t{1}), std::pair(std::size_t{1}, vertices_)}) {
    for (std::size_t line = 0; line < vertices_; ++line) {
      Step* const first = &choices_[line * across];
      Cost least = kForbidden;
      for (std::size_t i = 0; i < vertices_ && least > 0; ++i)
        least = std::min(least, first[i * along].cost);
      if (least == kForbidden) return {};
      for (std::size_t i = 0; i < vertices_ && least > 0; ++i) {
        if (first[i * along].cost < kForbidden) first[i * along].cost -= least;
      }
      total += least;
    }
  }
  return total;
}

/// Ties go to the vertex with fewer incoming arcs, because postponing it leads to dead ends.
void TourFinder::order_choices() {
  for (Vertex from = 0; from < vertices_; ++from) {
    std::uint64_t* const row = &successors_[from * vertices_];
    const std::uint64_t salt = scramble(calls_ * vertices_ + from) | 1;
    std::uint32_t count = 0;
    for (Vertex to = 1; to < vertices_; ++to) {
      const Cost cost = choice(from, to).cost;
      const std::uint64_t tie = scarcity_[to] | vertex_keys_[to] * salt >> (64 - kTieBits + 2);
      if (cost < kForbidden)
        row[count++] = (static_cast<std::uint64_t>(cost) << kTieBits | tie) << kVertexBits | to;
    }
    std::sort(row, row + count);
    successor_count_[from] = count;
  }
  closing_arcs_.clear();
  for (Vertex from = 1; from < vertices_; ++from) {
    if (choice(from, 0).cost < kForbidden) closing_arcs_.emplace_back(choice(from, 0).cost, from);
  }
  std::ranges::sort(closing_arcs_);
}

void TourFinder::search(Vertex at, std::size_t depth, Cost cost, std::uint64_t visited_key) {
  if (depth + 1 == vertices_) {
    const Step& closing = choice(at, 0);
    if (closing.cost == kForbidden || cost + closing.cost >= best_cost_) return;
    path_[depth] = closing.arc;
    best_ = path_;
    best_cost_ = cost + closing.cost;
    return;
  }
  // Lower bound: the tour must return to vertex 0 from some vertex that is still unvisited.
  const auto last = std::ranges::find_if(
      closing_arcs_, [&](const auto& way) { return visited_[way.second] == 0; });
  if (last == closing_arcs_.end()) return;

  for (const std::uint64_t packed : std::span(&successors_[at * vertices_], successor_count_[at])) {
    const Cost reached = cost + static_cast<Cost>(packed >> (kTieBits + kVertexBits));
    if (reached + last->first >= best_cost_ || --steps_left_ <= 0) return;
    const auto to = static_cast<Vertex>(packed & kVertexMask);
    if (visited_[to] != 0) continue;

    // A hash of the state: the set of visited vertices, and the current vertex.
    const std::uint64_t key = visited_key + 3 * vertex_keys_[to] + (vertex_keys_[to] >> 7);
    Arrival& arrival = arrivals_[key & arrivals_mask_];
    if (arrival.key == key && arrival.cost <= reached) continue;
    arrival = {key, reached};

    visited_[to] = 1;
    path_[depth] = choice(at, to).arc;
    search(to, depth + 1, reached, visited_key + 3 * vertex_keys_[to]);
    visited_[to] = 0;
  }
}

void TourFinder::improve(std::span<const Cost> costs, Tour& tour) {
  allocate_buffers();
  load_choices(costs, problem_.arcs[tour.front()].group);
  if (cost_of(tour, costs) >= kForbidden || !reduce_choices()) return;
  auto order = transformed(tour, [&](ArcId arc) { return problem_.arcs[arc].from; });

  for (std::size_t unchanged = 0, first = 0; unchanged < vertices_ && !budget_.spent();
       first = (first + 1) % vertices_) {
    unchanged = swap_segments(order, first) ? 0 : unchanged + 1;
  }
  std::ranges::rotate(order, std::ranges::find(order, 0));
  for (std::size_t i = 0; i < vertices_; ++i)
    tour[i] = choice(order[i], order[(i + 1) % vertices_]).arc;
}

/// Tries to turn a [b..c] [d..e] f into a [d..e] [b..c] f, where a is `order[first]`.
bool TourFinder::swap_segments(std::vector<Vertex>& order, std::size_t first) {
  const auto at = [&](std::size_t i) { return order[(first + i) % vertices_]; };
  const auto cost = [&](std::size_t from, std::size_t to) { return choice(at(from), at(to)).cost; };
  if (cost(0, 1) == 0) return false;
  for (std::size_t d = 2; d < vertices_; ++d) {
    if (cost(0, d) >= cost(0, 1)) continue;
    const Cost gain = cost(0, 1) - cost(0, d) + cost(d - 1, d);
    budget_.spend(vertices_ - d);
    for (std::size_t e = d; e < vertices_; ++e) {
      if (gain + cost(e, e + 1) <= cost(e, 1) + cost(d - 1, e + 1)) continue;
      std::ranges::rotate(order, order.begin() + first);
      std::rotate(order.begin() + 1, order.begin() + d, order.begin() + e + 1);
      return true;
    }
  }
  return false;
}

TourFinder::Result any_tour(const Problem& problem, TourFinder& finder, Budget& budget) {
  const std::vector<Cost> costs(problem.arcs.size());
  TourFinder::Result result;
  // A few short searches usually succeed. The last is long enough to be exact for 16 vertices.
  for (const std::int64_t steps : {2'000, 4'000, 8'000, 16'000, 250'000, 8'000'000}) {
    result = finder.cheapest(costs, 1, steps);
    if (result.exact || !result.tour.empty()) return result;
  }
  budget = Budget(8'000'000);
  Tours tours =
      tours_from_covers(problem, quotas(problem, 1, std::numeric_limits<double>::min()), 1, budget);
  if (!tours.empty()) result.tour = std::move(tours.front());
  return result;
}

Cost cost_of(const Tour& tour, std::span<const Cost> costs) {
  Cost total = 0;
  for (const ArcId arc : tour) total += costs[arc];
  return total;
}

void price_arcs(const Problem& problem, std::span<const Cost> prices, std::vector<Cost>& costs) {
  costs.resize(problem.arcs.size());
  std::ranges::transform(problem.arcs, costs.begin(), [&](const Arc& arc) {
    Cost cost = 0;
    for (std::uint32_t use = arc.first_use; use != arc.end_use; ++use)
      cost += prices[problem.uses[use]];
    return std::min(cost, kForbidden);
  });
}

}  // namespace xtopo::solve
