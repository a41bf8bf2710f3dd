// The way from one device to another, and what RCCL's rules allow over it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "xtopo/graph.hpp"
#include "xtopo/machine.hpp"
#include "xtopo/path_class.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {
class Policy;  // Declared outside the visibility pragma, so that it is not exported.
}  // namespace xtopo

#pragma GCC visibility push(default)
namespace xtopo {

struct Path {
  PathClass path_class = PathClass::dis;
  Bandwidth bandwidth = {};        ///< That of its narrowest link.
  std::vector<LinkId> links = {};  ///< The wires really crossed, whatever a rule did to the class.
  bool staged = false;  ///< P2P or GPUDirect is refused, so the data is copied through host memory.
};

struct Decision {
  bool allowed = false;
  std::string reason;
};

struct PxnDecision {
  std::optional<GpuIndex> relay;  ///< The GPU that sends on this one's behalf.
  std::string reason;
};

struct NicChoice {
  std::vector<NicIndex> nics;  ///< Channel c uses `nics[c % size]`. Empty if there is no NIC.
  std::string reason;
};

/// What a network plugin offers as one device: a port, or several that RCCL merges.
struct NetDevice {
  std::string name;  ///< "mlx5_0+mlx5_1".
  std::vector<NicIndex> ports;
  Bandwidth speed;  ///< The sum of the ports' that are known.
};

/// Whether to flush after a GPUDirect receive.
enum class Flush { never, unless_managed, always };

enum class Direction { send, receive };

/// Some of RCCL's defaults depend on the size of the job.
struct JobSize {
  int hosts = 1;  ///< Those that NICs join. In the paths of a job, a pod counts as one.
  std::optional<int> ranks = {};  ///< By default, every GPU of every host.
};

/// Answers questions about a machine. It is immutable, so any number of threads may share one.
/// Indices are those of `machine()`, and one that it does not have gives std::out_of_range.
class Paths {
 public:
  /// Keeps only the GPUs that have a rank, and the usable NICs. Throws Error if `machine` is not a
  /// tree, or `job` has no host.
  explicit Paths(Machine machine, Settings settings = {}, JobSize job = {});

  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const JobSize& job() const { return job_; }
  [[nodiscard]] std::optional<GpuIndex> gpu_of(Rank rank) const;

  [[nodiscard]] Path gpu_to_gpu(GpuIndex from, GpuIndex to) const;
  [[nodiscard]] Path gpu_to_nic(GpuIndex gpu, NicIndex nic) const;
  [[nodiscard]] Path nic_to_gpu(NicIndex nic, GpuIndex gpu) const;
  [[nodiscard]] Path gpu_to_cpu(GpuIndex gpu, CpuIndex cpu) const;

  [[nodiscard]] Decision p2p(GpuIndex from, GpuIndex to) const;
  [[nodiscard]] Decision gdr(GpuIndex gpu, NicIndex nic, Direction direction) const;
  [[nodiscard]] PxnDecision pxn(GpuIndex gpu, NicIndex nic) const;
  [[nodiscard]] NicChoice local_nics(GpuIndex gpu) const;
  [[nodiscard]] Flush flush(GpuIndex gpu, NicIndex nic) const;
  /// Whether there are GPUs, and each reaches every other by P2P over direct XGMI.
  [[nodiscard]] bool fully_linked(std::span<const GpuIndex> gpus) const;
  /// Every port is in one. Throws Error if NCCL_NET_FORCE_MERGE names a port that there is not.
  [[nodiscard]] std::vector<NetDevice> net_devices() const;

  /// The same paths, on links that carry no more than this. It is for wires that others use too.
  [[nodiscard]] Paths limited_to(const ByLink<Bandwidth>& capacities) const;

 private:
  friend class Policy;

  Machine machine_;
  Graph graph_;
  Settings settings_;
  JobSize job_;
  std::optional<std::uint64_t> hyper_v_distance_;
};

}  // namespace xtopo
#pragma GCC visibility pop
