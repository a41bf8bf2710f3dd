// Converts between link entries and wires. A file has an entry for every pair of partitions, and
// many entries describe one wire.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "topo/tree.hpp"

namespace xtopo {

/// Finds the physical GPU that a link entry names.
class GpuDirectory {
 public:
  struct Row {
    std::pair<HostId, PciAddress> key;
    PciIndex pci;
    auto operator<=>(const Row&) const = default;
  };

  explicit GpuDirectory(const Machine& machine);

  /// The PCI device of the GPU at `address`, or else at its function 0.
  [[nodiscard]] std::optional<PciIndex> find(HostId host, PciAddress address) const;
  /// One for each physical GPU, in order.
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

 private:
  std::vector<Row> rows_;
};

/// Adds link counts, which a file may repeat without end.
constexpr int saturating_sum(int a, int b) {
  return std::min(a, std::numeric_limits<int>::max() - b) + b;
}

/// All that one physical GPU's entries say about one far end.
struct Wire {
  const PeerLink* entry;
  std::optional<PciIndex> peer;  ///< The far end's PciDevice, if it is a GPU of this machine.
  int count;
};

/// One partition's repeated entries add up, as in RCCL. Different partitions' entries describe the
/// same wire, so the largest count stands.
std::vector<Wire> wires_of(const Machine& machine, const GpuDirectory& directory,
                           const Partitions& partitions);

/// Whether an entry claims that its far end is a GPU.
bool claims_gpu(const PeerLink& link);

/// An entry as discovery writes it. `fabric` is the target's, if the link is UALoE.
PeerLink gpu_link(PciAddress target, int count, const Fabric* fabric = nullptr);

/// A GPU's own place in a pod: from the driver, or in a file, from its peers' entries. Empty if it
/// is not on a fabric.
std::optional<Fabric> fabric_of(const Machine& machine, const Gpu& gpu);

/// The high and low halves of a pod's UUID. The null id means "no pod".
using PodId = std::array<std::uint64_t, 2>;
/// What a capture has in place of the id: 48 bits of a hash, which tell pods apart and are too few
/// to give the id back. The pseudonym of a pseudonym is itself, and so is that of the null id.
PodId pod_pseudonym(PodId id);

bool same_pod(const Fabric& a, const Fabric& b);

/// Rewrites the entries as RCCL needs them: every partition lists the alias of every partition that
/// its GPU is wired to, and of its siblings, in address order.
void expand_links(Machine& machine);

}  // namespace xtopo
