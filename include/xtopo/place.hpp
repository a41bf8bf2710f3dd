// Placing a parallel job's ranks on GPUs, cores and NICs. docs/launch-a-job.md has the rules.
#pragma once

#include <optional>
#include <string>
#include <vector>
#include "xtopo/job.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

/// Groups are formed as Megatron-Core forms them by default. The ranks that are left over from the
/// other sizes are data-parallel.
struct PlaceOptions {
  int tensor = 1;
  int context = 1;
  int expert = 1;
  int pipeline = 1;
  bool replicas = false;  ///< There is no data-parallel traffic, as between inference replicas.
  std::optional<int> ranks_per_host = {};  ///< By default, one for each GPU or partition.
  CpuSet allowed_cpus = {};                ///< If empty, all are allowed.
  /// The CPUs of each core. If empty, they are inferred from how each NUMA node's CPUs are
  /// numbered.
  std::vector<CpuSet> cores = {};
  /// The other hosts place their own ranks, and may differ from this one. Under NCCL_CROSS_NIC=0,
  /// HIP's order is then kept, since it is the only order that all hosts are sure to share.
  bool other_hosts_unknown = false;
};

struct PlacedRank {
  int host = 0;
  Dev gpu{};
  int numa = -1;
  CpuSet cpus;  ///< Shared with another rank only if there are too few cores. Empty if unknown.
  std::vector<std::string> nics;
};

/// All the groups of one kind, running at once. A bandwidth is 0 if a group has no route.
struct PlacedGroups {
  std::string name;  ///< "tp", "ep", "cp", "dp" or "pp".
  int size = 1;
  Bandwidth slowest;
  Bandwidth by_default;  ///< The same with ranks in HIP's order.
};

struct Placement {
  std::vector<PlacedRank> ranks;
  std::vector<PlacedGroups> groups;  ///< The most important first. Groups of one are left out.
  /// For each host, the list that gives local rank N its GPU as device N, and hides no GPU. It
  /// replaces the present value; ROCR_VISIBLE_DEVICES stays.
  std::vector<std::string> hip_visible_devices;
  int domains = 0;         ///< The pods, and the hosts that are in none. NICs join them.
  bool exhaustive = true;  ///< No other order of whole GPUs does better.
  Findings findings;
};

/// Hosts take ranks in the job's order, except that each pod's hosts are brought together. A rank's
/// `host` counts through the job's hosts. Throws Error if the sizes do not divide the ranks.
Placement place(const Job& job, const PlaceOptions& options);

}  // namespace xtopo
#pragma GCC visibility pop
