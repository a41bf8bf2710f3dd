// The one place where traffic is charged to resources. Rings, trees, all-to-all and other people's
// graphs are all turned into hops and rated here.
#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "xtopo/plan.hpp"

namespace xtopo {

/// Data that goes from one GPU to another, or between a GPU and a NIC.
struct Hop {
  using End = std::variant<GpuIndex, NicIndex>;
  End from;
  End to;
  double share = 1;  ///< Of one channel's data.
};

Path path_of(const Paths& paths, const Hop& hop);
/// "gpu0 to nic3".
std::string name_of(const Machine& machine, const Hop& hop);

/// Says which resources a hop uses: its wires, a GPU's inner fabric, staging, and a PXN relay's.
class Charger {
 public:
  explicit Charger(const Paths& paths) : paths_(paths) {}

  /// Appends a resource for each time that the hop uses it, and returns the hop's class.
  PathClass charge(const Hop& hop, std::vector<LinkId>& used);

 private:
  std::optional<GpuIndex> relay_for(GpuIndex gpu, NicIndex nic);

  const Paths& paths_;
  ByNic<std::vector<GpuIndex>> closest_gpus_;  ///< Filled as they are needed.
};

/// A rating in GB/s over each kind of resource alone. It is 0 if a hop has no path.
struct WireRatings {
  static constexpr double kUnused = std::numeric_limits<double>::infinity();

  double xgmi = kUnused;
  double inner = kUnused;  ///< The fabric between one GPU's partitions.
  double pcie = kUnused;   ///< PCIe and socket links, staging, and the limit on indirect hops.
  double nic = kUnused;    ///< Ports.
};

/// The load that some hops put on a machine.
class Load {
 public:
  Load(const Paths& paths, std::span<const Hop> hops);

  /// What `channels` channels deliver if together they make these hops: their number times the
  /// least, over resources, of capacity / load. It is 0 if a hop has no path.
  [[nodiscard]] Rating rating(std::size_t channels) const;
  [[nodiscard]] WireRatings rating_by_wire(std::size_t channels) const;
  [[nodiscard]] const ByLink<double>& by_link() const { return load_; }

 private:
  const Paths& paths_;
  ByLink<double> load_;
  PathClass between_gpus_ = PathClass::loc;
  std::optional<PathClass> to_nics_;
};

/// The most that channels deliver if any of their hops between GPUs is not direct XGMI: two XGMI
/// links, or the widest GPU's PCIe link. No published run exceeds that.
Bandwidth indirect_limit(const Paths& paths);

/// The rings must have no channel_fault().
std::vector<Hop> ring_hops(std::span<const Channel> rings);

/// Why a channel is not a way through every GPU of the machine. Empty if it is one.
std::optional<std::string> channel_fault(const Paths& paths, const Channel& channel);

}  // namespace xtopo
