// The groups of a parallel job, the parts of them that fall in one domain, and what those parts
// deliver when they run at once.
#pragma once

#include <unordered_map>

#include "place/subsets.hpp"
#include "xtopo/place.hpp"

namespace xtopo {

enum class GroupTraffic {
  rings,
  all_to_all,
  neighbours,  ///< Each rank exchanges data with the next, as a pipeline's stages do.
};

/// Every group of a kind has `size` ranks that are `stride` apart.
struct GroupKind {
  std::string_view name;
  GroupTraffic traffic;
  int stride;
  int size;
};

/// The kinds whose groups have several ranks, the most important first. Throws Error if the sizes
/// do not divide `ranks`.
std::vector<GroupKind> group_kinds(const PlaceOptions& options, int ranks);

/// The ranks that one group has on one host or pod. A pipeline has a part for each pair of
/// neighbouring stages.
struct GroupPart {
  std::vector<int> members;  ///< Counted from the domain's first rank.
  int elsewhere = 0;         ///< The group's other ranks. For rings, it is at most 1.
  auto operator<=>(const GroupPart&) const = default;
};
/// For each kind of group, its parts in one domain.
using Layout = std::vector<std::vector<GroupPart>>;

/// For the domain that has `count` ranks from `first`.
Layout layout_of(std::span<const GroupKind> kinds, int first, int count);

/// A GroupPart by physical GPU. A GPU's partitions share its links, so only their number matters.
struct GpuPart {
  /// A position in a GpuOrder, and how many ranks are there.
  std::vector<std::pair<int, int>> ranks;
  int elsewhere = 0;
  auto operator<=>(const GpuPart&) const = default;
};
/// Each distinct way in which a group's ranks fall on these GPUs, and how many groups fall that
/// way.
using GpuParts = std::vector<std::pair<GpuPart, int>>;
/// For each position, a physical GPU: an index into GroupRater::gpus().
using GpuOrder = std::vector<int>;

/// Equal for parts that have the same ranks on the same GPUs.
std::uint64_t key_of(const GpuPart& part, const GpuOrder& order);

class GroupRater {
 public:
  struct PhysicalGpu {
    Partitions partitions;  ///< In rank order.
    int host = 0;           ///< Within the domain.
    bool is_suspect = false;
    /// GPUs with the same number can be exchanged with no change to any rating.
    int twins = 0;
  };
  struct Ratings {
    double slowest = 0;
    double mean = 0;
  };

  /// `suspects` has, for each host of the domain, its devices that have a finding.
  GroupRater(Paths domain, std::span<const std::set<PciAddress>> suspects);

  [[nodiscard]] const Paths& paths() const { return paths_; }
  /// In the order of their first ranks.
  [[nodiscard]] const std::vector<PhysicalGpu>& gpus() const { return gpus_; }
  /// How many parts have been planned so far, which is what takes the time.
  [[nodiscard]] std::size_t planned() const { return alone_.size(); }

  /// Each part plans for itself. Where parts share a wire, each gets a share in proportion to what
  /// it would send over that wire alone.
  Ratings rate(GroupTraffic traffic, const GpuParts& parts, const GpuOrder& order);

 private:
  struct Alone {
    double gb_per_s = 0;
    std::vector<std::pair<LinkId, double>> demand;  ///< GB/s on each link that it uses.
  };

  void find_twins();
  const Alone& alone(GroupTraffic traffic, const GpuPart& part, const GpuOrder& order);

  Paths paths_;
  SubsetPaths subsets_;
  std::vector<PhysicalGpu> gpus_;
  std::unordered_map<std::uint64_t, Alone> alone_;
  ByLink<double> total_demand_;  ///< All 0 between calls.
};

}  // namespace xtopo
