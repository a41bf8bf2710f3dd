// The compute driver's own topology: a node for each NUMA node, GPU and partition.
#pragma once

#include <functional>
#include <set>

#include "discover/sysfs.hpp"
#include "xtopo/machine.hpp"

namespace xtopo {

inline constexpr std::string_view kKfdTopology = "/sys/class/kfd/kfd/topology";

/// A GPU or partition.
struct KfdNode {
  int id = 0;
  /// The GPU's address, with a partition's index ORed into the function.
  PciAddress location;
  std::optional<int> compute_units;
  int simds = 0;
  std::optional<std::string> arch;
  std::optional<std::uint32_t> vendor;
  std::optional<std::uint32_t> device;
  std::optional<int> render_minor;
  std::optional<std::uint64_t> unique_id;
  std::optional<std::uint64_t> hive_id;
  bool has_cpu_cores = false;
};

struct KfdLink {
  static constexpr int kXgmi = 11;
  static constexpr int kWeightInside = 13;  ///< Within one package.
  static constexpr int kWeightPerHop = 15;
  static constexpr int kWeightPartitioned = 41;  ///< Between partitions of two GPUs, however wired.

  std::string path;
  int to = 0;
  int type = 0;
  int weight = 0;
  std::optional<int> count;  ///< Only if both bandwidths are given.
  bool has_atomics = true;
};

struct Kfd {
  std::vector<int> cpus;  ///< Node ids.
  std::vector<KfdNode> gpus;
  std::vector<int> hidden;  ///< Nodes that the device cgroup denies.
};

std::string kfd_path(int node);
Kfd read_kfd_nodes(Sysfs& sysfs);
/// A partition has a link to every other partition, and some of those links may be enough. `stride`
/// is the number of partitions that each GPU probably has.
std::vector<KfdLink> read_kfd_links(
    Sysfs& sysfs, int node, int stride = 1,
    const std::function<bool(const std::vector<KfdLink>&)>& is_enough = {});
/// The nodes in this node's `p2p_links`. Empty if the kernel has no such folder, or an entry cannot
/// be read.
std::optional<std::set<int>> read_kfd_peers(Sysfs& sysfs, int node);
/// Reads the size of the memory that can be allocated, and the memory's clock and bus width.
void read_kfd_memory(Sysfs& sysfs, int node, DriverFacts& facts);

}  // namespace xtopo
