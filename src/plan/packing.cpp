#include "plan/packing.hpp"

#include <algorithm>

namespace xtopo {
namespace {

// Prices. The search is not sensitive to them: a factor of four either way changes little.
constexpr Cost kLastUse = 64;   ///< Of a resource with room for one more; less if it has more.
constexpr Cost kOveruse = 256;  ///< For each use past the quota.
constexpr Cost kGrudge = 16;    ///< Added to its history for each turn that it is overused.
constexpr Cost kGrudgeWhenFull = 4;

constexpr std::size_t kTurnsPerHalfLife = 64;  ///< Of history.
/// A tour that overuses nothing may still be in the way, so now and then any tour is moved.
constexpr std::size_t kTurnsPerFreeMove = 8;

}  // namespace

Packing::Packing(const Problem& problem, TourFinder& finder, std::vector<int> quota)
    : problem_(problem),
      finder_(finder),
      quota_(std::move(quota)),
      load_(quota_.size()),
      history_(quota_.size()),
      prices_(quota_.size()) {}

void Packing::offer(const Tour& tour) {
  add_load(problem_, tour, 1, load_);
  if (overuses(tour)) {
    add_load(problem_, tour, -1, load_);
  } else {
    tours_.push_back(tour);
  }
}

bool Packing::fill(std::size_t count) {
  while (tours_.size() < count) {
    Tour tour = cheaper_than(tours_.empty() ? Tour{} : tours_.back());
    if (tour.empty()) return false;
    add_load(problem_, tour, 1, load_);
    tours_.push_back(std::move(tour));
  }
  find_overused();
  return true;
}

void Packing::negotiate() {
  for (const ResourceId resource : overused_) history_[resource] += kGrudge;
  if (++turn_ % kTurnsPerHalfLife == 0) {
    for (Cost& history : history_) history /= 2;
  }
  std::size_t index = scramble(turn_) % tours_.size();
  while (turn_ % kTurnsPerFreeMove != 0 && !overuses(tours_[index]))
    index = (index + 1) % tours_.size();

  Tour& tour = tours_[index];
  add_load(problem_, tour, -1, load_);
  tour = cheaper_than(std::move(tour));
  add_load(problem_, tour, 1, load_);
  find_overused();
}

void Packing::set_costs() {
  for (ResourceId resource = 0; resource < quota_.size(); ++resource) {
    const int room = quota_[resource] - load_[resource];
    const Cost history = history_[resource];
    const Cost crowding =
        room > 0 ? kLastUse / room : kLastUse + (kOveruse + kGrudgeWhenFull * history) * (1 - room);
    prices_[resource] = quota_[resource] == 0 ? kForbidden : history + crowding;
  }
  price_arcs(problem_, prices_, costs_);
}

Tour Packing::cheaper_than(Tour tour) {
  set_costs();
  const Cost below = tour.empty() ? kForbidden : cost_of(tour, costs_) + 1;
  const auto pairs = static_cast<std::int64_t>(problem_.stops * problem_.stops);
  TourFinder::Result found = finder_.cheapest(costs_, below, (tour.empty() ? 32 : 2) * pairs);
  if (!found.tour.empty()) tour = std::move(found.tour);
  if (!found.exact && !tour.empty()) finder_.polish(costs_, tour);
  return tour;
}

void Packing::find_overused() {
  overused_.clear();
  for (ResourceId resource = 0; resource < quota_.size(); ++resource) {
    if (load_[resource] > quota_[resource]) overused_.push_back(resource);
  }
}

bool Packing::overuses(const Tour& tour) const {
  return std::ranges::any_of(tour, [&](ArcId arc) {
    return std::ranges::any_of(problem_.uses_of(arc), [&](ResourceId resource) {
      return load_[resource] > quota_[resource];
    });
  });
}

}  // namespace xtopo
