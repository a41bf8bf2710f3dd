// Fits a given number of tours within a quota of uses for each resource, by negotiated congestion
// (McMurchie and Ebeling's PathFinder): a tour that crosses an overused resource is taken out and
// found again, and a resource grows dearer for as long as it stays overused. A turn costs one short
// search.
#pragma once

#include "solve/tour_finder.hpp"

namespace xtopo::solve {

class Packing {
 public:
  /// If there are `groups`, each tour must be of the one at its position.
  Packing(const Problem& problem, TourFinder& finder, std::vector<int> quota,
          std::span<const int> groups = {});

  /// Adds a tour if it fits.
  void offer(const Tour& tour);
  /// Adds the cheapest tours until there are `count`. False if the quotas allow none.
  bool fill(std::size_t count);
  /// Reroutes one tour. Only for a packing that does not fit.
  void negotiate();

  [[nodiscard]] bool fits() const { return overused_.empty(); }
  /// The uses past the quotas: now, and the fewest so far.
  [[nodiscard]] std::size_t overuse() const { return overuse_; }
  [[nodiscard]] std::size_t least_overuse() const { return least_overuse_; }
  [[nodiscard]] const Tours& tours() const { return tours_; }
  [[nodiscard]] double bandwidth() const { return delivered(problem_, tours_.size(), load_); }

 private:
  void set_costs();
  void find_overused();
  [[nodiscard]] bool overuses(const Tour& tour) const;
  Tour cheaper_than(Tour tour, std::size_t position);

  const Problem& problem_;
  TourFinder& finder_;
  std::vector<int> quota_;
  std::span<const int> groups_;
  std::vector<int> load_;

  std::vector<Cost> history_;
  std::vector<Cost> prices_;
  std::vector<Cost> costs_;
  std::vector<ResourceId> overused_;
  Tours tours_;
  std::size_t turn_ = 0;
  std::size_t overuse_ = 0;
  std::size_t least_overuse_ = SIZE_MAX;
};

}  // namespace xtopo::solve
