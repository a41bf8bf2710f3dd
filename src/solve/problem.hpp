// The problem that this folder solves: packing tours of a directed graph.
//
// A tour visits every vertex once. Each arc uses some resources, and each resource has a capacity.
// K tours with equal flows deliver K times the minimum, over resources, of capacity / uses.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/scramble.hpp"

namespace xtopo::solve {

using Vertex = std::uint32_t;
using ArcId = std::uint32_t;
using ResourceId = std::uint32_t;
/// A sequence of arcs that starts and ends at vertex 0.
using Tour = std::vector<ArcId>;
using Tours = std::vector<Tour>;

inline constexpr std::size_t kMaxVertices = 2047;

struct Arc {
  Vertex from = 0;
  Vertex to = 0;
  /// For an arc to or from the depot. A tour leaves the depot and returns by arcs of one group.
  std::uint16_t group = 0;
  /// Lower is nearer. It guides the choice of cuts and constructions, and changes no bandwidth.
  std::uint8_t tier = 0;
  std::uint32_t first_use = 0;  ///< The arc's range in `Problem::uses`.
  std::uint32_t end_use = 0;
};

struct Problem {
  std::size_t vertices = 0;
  /// Whether vertex 0 is a depot: a vertex that may have many arcs to and from each other vertex.
  /// The others are called inner vertices.
  bool has_depot = false;
  std::size_t groups = 1;  ///< Every arc's group is below this.
  std::vector<Arc> arcs;
  std::vector<double> capacities;  ///< By resource.
  /// Each arc lists a resource once per use, and has at least one.
  std::vector<ResourceId> uses;

  [[nodiscard]] std::span<const ResourceId> uses_of(ArcId arc) const {
    return {uses.data() + arcs[arc].first_use, uses.data() + arcs[arc].end_use};
  }
  [[nodiscard]] Vertex first_inner() const { return has_depot ? 1 : 0; }
  [[nodiscard]] bool at_depot(const Arc& arc) const {
    return has_depot && (arc.from == 0 || arc.to == 0);
  }
};

/// Drops unused resources, and keeps only the lowest-capacity one of any resources that are used by
/// exactly the same arcs. Returns the old id of each remaining resource.
std::vector<ResourceId> merge_resources(Problem& problem);

void add_load(const Problem& problem, const Tour& tour, int times, std::vector<int>& load);
/// Whether any of these arcs uses a resource whose load is above its quota.
bool overuses(const Problem& problem, std::span<const ArcId> arcs, const std::vector<int>& load,
              const std::vector<int>& quota);
/// The bandwidth of `count` tours that together put `load` on the resources.
double delivered(const Problem& problem, std::size_t count, const std::vector<int>& load);

double delivered(const Problem& problem, std::span<const Tour> tours);

/// How often a resource may be used, if `count` tours are to deliver `target`.
inline int quota_of(double capacity, std::size_t count, double target) {
  return static_cast<int>(std::min(capacity * static_cast<double>(count) / target + 1e-9, 1e6));
}
std::vector<int> quotas(const Problem& problem, std::size_t count, double target);

/// A gain of less than half a percent is not worth another attempt.
inline constexpr double kLeastGain = 0.005;
/// The highest target below `target` at which some resource may be used once more.
double next_target(const Problem& problem, std::size_t count, double target);

/// False if the inner vertices are not connected, or some vertex has no way in or out.
bool may_have_tour(const Problem& problem);

/// A limit on work. It counts steps rather than time, so that every host finds the same answer.
class Budget {
 public:
  explicit Budget(std::int64_t steps) : left_(steps) {}
  void spend(std::size_t steps) { left_ -= static_cast<std::int64_t>(steps); }
  [[nodiscard]] std::int64_t left() const { return left_; }
  [[nodiscard]] bool spent() const { return left_ <= 0; }

 private:
  std::int64_t left_;
};

}  // namespace xtopo::solve
