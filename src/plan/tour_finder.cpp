#include "plan/tour_finder.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "xtopo/limits.hpp"

namespace xtopo {
namespace {

constexpr int kStopBits = 11;
constexpr int kTieBits = 7;
constexpr std::uint64_t kStopMask = (1U << kStopBits) - 1;
static_assert(kMaxGpus + 1 <= kStopMask &&
              std::bit_width(std::uint64_t{kForbidden - 1}) + kTieBits + kStopBits <= 64);

/// Whether the GPUs hang together without the network, which a tour may pass only once.
bool is_connected(const Problem& problem) {
  std::vector<std::uint8_t> reached(problem.stops);
  reached.back() = 1;
  std::size_t count = problem.first_gpu() + 1;
  for (std::size_t before = 0; before != count && count < problem.stops;) {
    before = count;
    for (const Arc& arc : problem.arcs) {
      if (arc.nic != Arc::kNoNic || reached[arc.from] == reached[arc.to]) continue;
      reached[arc.from] = reached[arc.to] = 1;
      ++count;
    }
  }
  return count == problem.stops;
}

}  // namespace

TourFinder::TourFinder(const Problem& problem, Budget& budget)
    : problem_(problem),
      budget_(budget),
      stops_(problem.stops),
      choices_(stops_ * stops_),
      stop_keys_(stops_),
      scarcity_(stops_),
      onward_(stops_ * stops_),
      onward_count_(stops_),
      visited_(stops_),
      path_(stops_) {
  for (Stop stop = 0; stop < stops_; ++stop) stop_keys_[stop] = scramble(stop);
  for (const Arc& arc : problem.arcs) ++scarcity_[arc.to];
  for (std::uint64_t& arcs : scarcity_)
    arcs = std::min<std::uint64_t>(arcs / 2, 3) << (kTieBits - 2);
}

TourFinder::Result TourFinder::cheapest(std::span<const Cost> costs, Cost below,
                                        std::int64_t steps) {
  const std::size_t states = stops_ << (std::min<std::size_t>(stops_, 16) - 1);
  const std::size_t wanted =
      std::bit_ceil(std::min<std::size_t>(states / 2, std::max<std::int64_t>(steps, 0) / 8) + 1);
  if (arrivals_.size() < wanted) arrivals_.resize(wanted);

  Result result{{}, below};
  const std::vector<int> nics = nics_to_try(costs, below);
  for (const int nic : nics) {
    if (steps <= 0 && nic != nics.front()) return {std::move(result.tour), result.cost, false};
    load_choices(costs, nic);
    const std::optional<Cost> least = reduce_choices();
    if (!least || *least >= result.cost) continue;
    order_choices();

    best_.clear();
    best_cost_ = result.cost - *least;
    const std::int64_t allowed = steps_left_ = std::max<std::int64_t>(steps, 2 * stops_ * stops_);
    search(0, 0, 0, scramble(++calls_ << 32));
    budget_.spend(allowed - steps_left_);
    steps -= allowed - steps_left_;
    if (steps_left_ <= 0) result.exact = false;
    if (!best_.empty()) result = {best_, *least + best_cost_, result.exact};
  }
  return result;
}

/// Each NIC that could serve as both ends, the most promising first; or else "any NIC".
std::vector<int> TourFinder::nics_to_try(std::span<const Cost> costs, Cost below) {
  if (!problem_.same_nic) return {Arc::kNoNic};
  std::vector<Cost> in(problem_.nics, kForbidden);
  std::vector<Cost> out(problem_.nics, kForbidden);
  for (ArcId id = 0; id < costs.size(); ++id) {
    const Arc& arc = problem_.arcs[id];
    if (arc.nic == Arc::kNoNic) continue;
    Cost& least = (arc.from == 0 ? in : out)[arc.nic];
    least = std::min(least, costs[id]);
  }
  std::vector<int> nics(problem_.nics);
  std::iota(nics.begin(), nics.end(), 0);
  std::erase_if(nics, [&](int nic) { return in[nic] + out[nic] >= below; });
  std::ranges::sort(nics, {},
                    [&](int nic) { return std::pair(in[nic] + out[nic], scramble(calls_ + nic)); });
  return nics;
}

void TourFinder::load_choices(std::span<const Cost> costs, int only_nic) {
  budget_.spend(costs.size() + 4 * choices_.size());
  std::ranges::fill(choices_, Choice{});
  const bool last_wins = calls_ % 2 == 1;
  for (ArcId id = 0; id < costs.size(); ++id) {
    const Arc& arc = problem_.arcs[id];
    if (arc.nic != Arc::kNoNic && only_nic != Arc::kNoNic && arc.nic != only_nic) continue;
    Choice& best = choice(arc.from, arc.to);
    if (costs[id] < best.cost || (last_wins && costs[id] == best.cost)) best = {costs[id], id};
  }
}

/// Every tour leaves and enters each stop once, so the cheapest way to do each can be paid up
/// front. Returns that sum, or nothing if some stop has no way.
std::optional<Cost> TourFinder::reduce_choices() {
  Cost total = 0;
  for (const auto& [across, along] :
       {std::pair(stops_, std::size_t{1}), std::pair(std::size_t{1}, stops_)}) {
    for (std::size_t line = 0; line < stops_; ++line) {
      Choice* const first = &choices_[line * across];
      Cost least = kForbidden;
      for (std::size_t i = 0; i < stops_ && least > 0; ++i)
        least = std::min(least, first[i * along].cost);
      if (least == kForbidden) return {};
      for (std::size_t i = 0; i < stops_ && least > 0; ++i) {
        if (first[i * along].cost < kForbidden) first[i * along].cost -= least;
      }
      total += least;
    }
  }
  return total;
}

/// Among equals, a stop that is hard to reach goes first: passing it by leads to dead ends.
void TourFinder::order_choices() {
  for (Stop from = 0; from < stops_; ++from) {
    std::uint64_t* const row = &onward_[from * stops_];
    const std::uint64_t salt = scramble(calls_ * stops_ + from) | 1;
    std::uint32_t count = 0;
    for (Stop to = 1; to < stops_; ++to) {
      const Cost cost = choice(from, to).cost;
      const std::uint64_t tie = scarcity_[to] | stop_keys_[to] * salt >> (64 - kTieBits + 2);
      if (cost < kForbidden)
        row[count++] = (static_cast<std::uint64_t>(cost) << kTieBits | tie) << kStopBits | to;
    }
    std::sort(row, row + count);
    onward_count_[from] = count;
  }
  homeward_.clear();
  for (Stop from = 1; from < stops_; ++from) {
    if (choice(from, 0).cost < kForbidden) homeward_.emplace_back(choice(from, 0).cost, from);
  }
  std::ranges::sort(homeward_);
}

void TourFinder::search(Stop at, std::size_t depth, Cost cost, std::uint64_t visited_key) {
  if (depth + 1 == stops_) {
    const Choice& home = choice(at, 0);
    if (home.cost == kForbidden || cost + home.cost >= best_cost_) return;
    path_[depth] = home.arc;
    best_ = path_;
    best_cost_ = cost + home.cost;
    return;
  }
  // Some stop that is not yet visited must be the last.
  const auto last =
      std::ranges::find_if(homeward_, [&](const auto& way) { return visited_[way.second] == 0; });
  if (last == homeward_.end()) return;

  for (const std::uint64_t packed : std::span(&onward_[at * stops_], onward_count_[at])) {
    const Cost reached = cost + static_cast<Cost>(packed >> (kTieBits + kStopBits));
    if (reached + last->first >= best_cost_ || --steps_left_ <= 0) return;
    const auto to = static_cast<Stop>(packed & kStopMask);
    if (visited_[to] != 0) continue;

    const std::uint64_t key = visited_key + 3 * stop_keys_[to] + (stop_keys_[to] >> 7);
    Arrival& arrival = arrivals_[key & (arrivals_.size() - 1)];
    if (arrival.key == key && arrival.cost <= reached) continue;
    arrival = {key, reached};

    visited_[to] = 1;
    path_[depth] = choice(at, to).arc;
    search(to, depth + 1, reached, visited_key + 3 * stop_keys_[to]);
    visited_[to] = 0;
  }
}

void TourFinder::polish(std::span<const Cost> costs, Tour& tour) {
  load_choices(costs, problem_.same_nic ? problem_.arcs[tour.front()].nic : Arc::kNoNic);
  if (cost_of(tour, costs) >= kForbidden || !reduce_choices()) return;
  std::vector<Stop> order;
  order.reserve(stops_);
  for (const ArcId arc : tour) order.push_back(problem_.arcs[arc].from);

  for (std::size_t unchanged = 0, first = 0; unchanged < stops_ && !budget_.spent();
       first = (first + 1) % stops_) {
    unchanged = swap_stretches(order, first) ? 0 : unchanged + 1;
  }
  std::ranges::rotate(order, std::ranges::find(order, 0));
  for (std::size_t i = 0; i < stops_; ++i) tour[i] = choice(order[i], order[(i + 1) % stops_]).arc;
}

/// Tries to turn a [b..c] [d..e] f into a [d..e] [b..c] f, where a is `order[first]`.
bool TourFinder::swap_stretches(std::vector<Stop>& order, std::size_t first) {
  const auto at = [&](std::size_t i) { return order[(first + i) % stops_]; };
  const auto cost = [&](std::size_t from, std::size_t to) { return choice(at(from), at(to)).cost; };
  if (cost(0, 1) == 0) return false;
  for (std::size_t d = 2; d < stops_; ++d) {
    if (cost(0, d) >= cost(0, 1)) continue;
    const Cost gain = cost(0, 1) - cost(0, d) + cost(d - 1, d);
    budget_.spend(stops_ - d);
    for (std::size_t e = d; e < stops_; ++e) {
      if (gain + cost(e, e + 1) <= cost(e, 1) + cost(d - 1, e + 1)) continue;
      std::ranges::rotate(order, order.begin() + first);
      std::rotate(order.begin() + 1, order.begin() + d, order.begin() + e + 1);
      return true;
    }
  }
  return false;
}

TourFinder::Result any_tour(const Problem& problem, Budget& budget) {
  if (!is_connected(problem)) return {};
  TourFinder finder(problem, budget);
  const std::vector<Cost> costs(problem.arcs.size());
  TourFinder::Result result;
  // A few short searches usually succeed. The last is long enough to be exact for 16 GPUs.
  for (const std::int64_t steps : {2'000, 4'000, 8'000, 16'000, 250'000, 8'000'000}) {
    result = finder.cheapest(costs, 1, steps);
    if (result.exact || !result.tour.empty()) break;
  }
  return result;
}

Cost cost_of(const Tour& tour, std::span<const Cost> costs) {
  Cost total = 0;
  for (const ArcId arc : tour) total += costs[arc];
  return total;
}

void price_arcs(const Problem& problem, std::span<const Cost> prices, std::vector<Cost>& costs) {
  costs.resize(problem.arcs.size());
  for (ArcId arc = 0; arc < costs.size(); ++arc) {
    Cost cost = 0;
    for (const ResourceId resource : problem.uses_of(arc)) cost += prices[resource];
    costs[arc] = std::min(cost, kForbidden);
  }
}

}  // namespace xtopo
