// What only the health check reads from a system.
#pragma once

#include <map>
#include <system_error>
#include "xtopo/machine.hpp"

namespace xtopo {

/// What decides whether other GPUs can reach a GPU's memory over PCIe.
struct MemoryWindow {
  std::uint64_t last_address = 0;  ///< Of the BAR that shows the memory.
  bool is_small = false;           ///< That BAR shows only part of the memory.
  int dma_bits = 0;                ///< The width of the addresses that the GPU itself can send.
};

/// The state of one PCI device. No path depends on it, so discovery does not read it.
struct PciHealth {
  PciAddress address;
  PciAddress port;  ///< The bridge just above it, or itself if there is none.
  bool has_numa_node = false;
  /// As in PciDevice. Hosts that differ only in this share a machine, so each has its own here.
  std::optional<double> idle_gt_per_s;
  bool acs_is_known = false;  ///< Of the port, if that is in a switch. Reading it takes root.
  bool iommu_translates = false;
  std::optional<MemoryWindow> window;  ///< Of a GPU, if the host's GPUs are not all in one hive.
  std::uint64_t xgmi_errors = 0;       ///< Uncorrectable, since the driver loaded.
};

/// An entry of a RoCE port's table of addresses.
struct Gid {
  bool is_empty = true;
  bool is_ipv4 = false;
  bool is_link_local = false;
  int roce_version = 2;

  [[nodiscard]] bool is_routable() const {
    return !is_empty && !is_link_local && roce_version == 2;
  }
};

/// Why a job might not have an RDMA port.
struct PortHealth {
  std::string path;  ///< In sysfs.
  bool is_active = false;
  bool is_wanted = false;  ///< NCCL_IB_HCA lets it through.
  bool has_device_node = false;
  std::vector<Gid> gids = {};  ///< Of an active RoCE port. Empty if sysfs does not list them.
};

struct Health {
  std::vector<PciHealth> pci;  ///< For each device of the machine that sysfs has.
  /// The hardware that a repair may bring into use: every RDMA port, and the GPUs' PCI devices
  /// below.
  Machine spare;
  ByNic<PortHealth> ports;               ///< For each NIC of `spare`.
  std::vector<PciIndex> unstarted_gpus;  ///< In `spare`. They are on the PCI bus, and not in KFD.
  std::vector<PciIndex> fallen_gpus;     ///< In `spare`. They are listed, and no longer answer.
  /// The PCI ids of the GPUs that are on the bus and not in the machine, whatever the reason.
  std::vector<std::uint32_t> other_gpus;
  /// /dev/kfd and the GPUs' render nodes, where they are missing or cannot be opened.
  std::vector<std::pair<std::string, std::errc>> closed_nodes;
  bool boots_with_passthrough = false;  ///< The kernel's command line has iommu=pt.
  bool numa_balancing = false;
  bool driver_lacks_p2p = false;  ///< The kernel was built without what amdgpu needs for PCIe P2P.
  bool driver_disables_p2p = false;  ///< amdgpu was loaded with pcie_p2p=0.
  Findings findings;
};

/// Error counts, by device and by the counter's name.
struct CounterId {
  PciAddress device;
  std::string name;
  bool is_corrected = false;  ///< The hardware recovers from these errors by itself.

  auto operator<=>(const CounterId&) const = default;
};
using Counters = std::map<CounterId, std::uint64_t>;

}  // namespace xtopo
