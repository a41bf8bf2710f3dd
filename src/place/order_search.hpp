// What place() asks about one domain: the order in which its GPUs take ranks, and each rank's
// cores.
#pragma once

#include "place/group_rater.hpp"

namespace xtopo {

/// One kind of host or pod, and one of the ways in which the job's groups fall on such hosts.
struct Site {
  GroupRater* rater;
  Layout layout;
};

struct Arrangement {
  GpuOrder order;
  /// Consecutive ranks take turns among this many GPUs, if those have partitions. 0 keeps the
  /// partitions in HIP's order.
  std::size_t spread = 0;
};

/// What the slowest group of each kind delivers.
using Score = std::vector<double>;

/// Up to this many physical GPUs, every order is tried.
inline constexpr std::size_t kMostGpusOrderedExactly = 8;

Arrangement hips_order(const GroupRater& rater);
/// Each host's GPUs and partitions, in the order in which they take ranks.
std::vector<std::vector<GpuIndex>> gpus_by_host(const GroupRater& rater,
                                                const Arrangement& arrangement);

/// Finds one arrangement for sites whose GPUs are alike in number and in partitions.
class OrderSearch {
 public:
  /// Only the first `ranks_per_host` of each host's GPUs and partitions get ranks.
  OrderSearch(std::vector<const Site*> sites, std::span<const GroupKind> kinds,
              std::size_t ranks_per_host);

  /// The best for the first kind of group, then for the second, and so on. Among equals, it uses
  /// the fewest GPUs that have a finding, and then stays nearest to HIP's order.
  Arrangement best();
  Score score(const Arrangement& arrangement);

 private:
  struct Candidate {
    Arrangement arrangement;
    /// The score, and then the tie-breakers. Higher is better.
    std::vector<double> merit;
  };

  void lay_out(std::size_t spread);
  /// The ratings at the slowest site.
  GroupRater::Ratings rating(std::size_t kind, const GpuOrder& order);
  /// Replaces `best` if `order` beats it, and says whether it did. With `by_mean`, a kind's mean
  /// breaks a tie between its slowest groups.
  bool offer(const GpuOrder& order, Candidate& best, bool by_mean = false);
  void try_every_order(Candidate& best);
  void try_exchanges(Candidate& best);

  std::vector<const Site*> sites_;
  std::span<const GroupKind> kinds_;
  std::size_t ranks_per_host_;
  std::vector<int> twins_;  ///< For each GPU, the first that is its twin at every site.

  // For the present spread.
  std::size_t spread_ = 0;
  std::vector<std::vector<GpuParts>> parts_;                  ///< By kind, then site.
  std::vector<std::vector<const GpuParts*>> distinct_parts_;  ///< By kind.
  std::vector<bool> has_ranks_;                               ///< By position.
  std::vector<std::unordered_map<std::uint64_t, GroupRater::Ratings>> ratings_;  ///< By kind.
};

/// For each of one host's `gpus`, whole cores of its NUMA node. If that node has no allowed core,
/// the GPU's rank takes a share of another node's.
std::vector<CpuSet> share_cores(const Machine& machine, std::span<const GpuIndex> gpus,
                                const PlaceOptions& options);

}  // namespace xtopo
