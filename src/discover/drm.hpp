// The amdgpu driver's attributes. They sit on the physical function: a partition has none.
#pragma once

#include <map>

#include "discover/sysfs.hpp"
#include "xtopo/machine.hpp"

namespace xtopo {

/// The path of the PCI device behind a render node. Partitions after the first have none.
std::optional<std::string> pci_behind_render_node(Sysfs& sysfs, int minor);

std::optional<int> card_beside_render_node(Sysfs& sysfs, int minor);

/// The facts that all partitions of the GPU at `path` share.
DriverFacts read_driver_facts(Sysfs& sysfs, const std::string& path);

/// The number of direct XGMI links to each member of the GPU's hive, which may be 0. Empty if the
/// driver does not say.
std::map<PciAddress, int> read_hive_links(Sysfs& sysfs, const std::string& path);

}  // namespace xtopo
