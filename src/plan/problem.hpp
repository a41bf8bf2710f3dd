// Ring planning in the abstract: pack tours of a directed graph, whose arcs use up resources.
//
// The stops are the physical GPUs. With several hosts there is one more, the network, which is stop
// 0: a NIC-to-NIC ring is then a tour like any other, with an arc to and from it for each NIC.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "plan/hops.hpp"

namespace xtopo {

using Stop = std::uint32_t;
using ArcId = std::uint32_t;
using ResourceId = std::uint32_t;
/// Arcs in order, from stop 0 back to it.
using Tour = std::vector<ArcId>;
using Tours = std::vector<Tour>;

/// Which rings are wanted.
struct Limits {
  PathClass between_gpus = PathClass::sys;
  PathClass to_nics = PathClass::sys;
  bool same_nic = false;  ///< A ring must leave by the NIC it entered.
  bool mirrored = false;  ///< Each tour stands for a ring and its reverse.
};

struct Arc {
  static constexpr int kNoNic = -1;

  Stop from = 0;
  Stop to = 0;
  int nic = kNoNic;  ///< A position in Hops::nics().
  PathClass path_class = PathClass::loc;
  std::uint32_t first_use = 0;
  std::uint32_t end_use = 0;
};

/// The narrowest of some links that the same arcs cross.
struct Resource {
  double capacity = 0;
  LinkId link = 0;
};

struct Problem {
  std::size_t stops = 0;
  std::size_t nics = 0;  ///< 0 if the network is not a stop.
  bool same_nic = false;
  std::vector<Arc> arcs;
  std::vector<Resource> resources;
  std::vector<ResourceId> uses;

  /// A resource appears once for each time that the arc crosses it.
  [[nodiscard]] std::span<const ResourceId> uses_of(ArcId arc) const {
    return {uses.data() + arcs[arc].first_use, uses.data() + arcs[arc].end_use};
  }
  [[nodiscard]] Stop first_gpu() const { return nics > 0 ? 1 : 0; }
};

Problem make_problem(const Graph& graph, const Hops& hops, const Limits& limits);

/// Adds a tour's uses to `load`, `times` times.
void add_load(const Problem& problem, const Tour& tour, int times, std::vector<int>& load);
/// The GB/s that `count` tours deliver if together they put this load on the resources.
double delivered(const Problem& problem, std::size_t count, const std::vector<int>& load);

/// Counts steps rather than time, so that every host finds the same plan.
class Budget {
 public:
  explicit Budget(std::int64_t steps) : left_(steps) {}
  void spend(std::size_t steps) { left_ -= static_cast<std::int64_t>(steps); }
  [[nodiscard]] std::int64_t left() const { return left_; }
  [[nodiscard]] bool spent() const { return left_ <= 0; }

 private:
  std::int64_t left_;
};

/// Well-spread bits from any number (the SplitMix64 finaliser).
constexpr std::uint64_t scramble(std::uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

}  // namespace xtopo
