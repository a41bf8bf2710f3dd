// The amdgpu driver's attributes. They sit on the physical function: a partition has none.
#pragma once

#include <array>

#include "discover/sysfs.hpp"
#include "xtopo/machine.hpp"

namespace xtopo {

/// The path of the PCI device behind a render node. Partitions after the first have none.
std::optional<std::string> pci_behind_render_node(Sysfs& sysfs, int minor);

std::optional<int> card_beside_render_node(Sysfs& sysfs, int minor);

/// The facts that all partitions of the GPU at `path` share.
DriverFacts read_driver_facts(Sysfs& sysfs, const std::string& path);

inline std::string render_node_path(std::optional<int> minor) {
  return cat("/dev/dri/renderD", minor.value_or(0));
}

/// A pod's UUID as RCCL holds it: bytes 0-7 and 8-15, each little-endian.
using PodId = std::array<std::uint64_t, 2>;
std::optional<PodId> parse_pod_id(std::string_view text);

}  // namespace xtopo
