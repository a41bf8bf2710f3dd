// What xtopo knows of each GPU architecture. No other code tests an architecture's name.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "xtopo/machine.hpp"

namespace xtopo {

/// RCCL has its own rules for the number of channels on each of these.
enum class Generation { other, mi100, mi200, mi300, mi350, mi400 };

struct Architecture {
  /// The row applies to every name that starts with this, and the first row that applies counts.
  std::string_view prefix;
  /// The amdgpu driver's name for the family. Empty if we do not know it.
  std::string_view family = {};
  Generation generation = Generation::other;
  /// How the names of its products start, after "AMD Instinct". Empty entries match nothing.
  std::array<std::string_view, 2> product_names = {};
  /// Its name, if a log shows XGMI links of `xgmi_link_in_rccl`. Logs give no architecture.
  std::string_view name_in_logs = {};
  /// If another row has the same link in logs, the first of this row's block of 32 device ids.
  std::uint32_t first_device_id = 0;
  /// One XGMI link, in one direction.
  Bandwidth xgmi_link{24};
  /// The same in the units that RCCL tunes by.
  Bandwidth xgmi_link_in_rccl = xgmi_link;
  /// The Gb/s of a healthy XGMI lane, as the driver and AMD SMI report it. 0 if that is not known.
  int xgmi_lane_speed = 0;
  /// Transfers for each tick of the memory clock that the driver reports. 0 if that is not known.
  int memory_transfers = 0;
  /// RCCL turns PXN on by default in jobs of at least this many ranks. 0 if it never does.
  int pxn_from_ranks = 0;
  /// No HIP runtime before this release lists the GPU. 604 is 6.4.
  int first_hip = 0;
  /// Every product that has XGMI links at all has one between every pair of GPUs.
  bool full_mesh = false;
  bool has_partitions = false;
  /// It shares the CPU's package and memory.
  bool integrated = false;
  /// HIP counts its compute units in pairs, and its PCIe link narrows when it is idle.
  bool rdna = false;
  /// The time model was fitted on runs of it.
  bool in_published_runs = false;
  /// RCCL matches no preset on it, so the presets' limit of two rings does not apply either.
  bool skips_presets = false;
  /// Under Hyper-V, RCCL pairs each GPU with a NIC by their addresses.
  bool hyper_v_pairing = false;
  /// RCCL counts a NIC in the GPU's own PCI domain as PXB, though the path crosses the CPU.
  bool own_domain_is_pxb = false;
};

std::span<const Architecture> architectures();
const Architecture& architecture_named(std::string_view name);
/// An architecture that is not in the table, NVIDIA's included, gets the defaults above.
const Architecture& architecture_of(const Gpu& gpu);

/// Of an AMD GPU or partition.
std::optional<int> compute_units_of(const Gpu& gpu);

}  // namespace xtopo
