#pragma once

#include "discover/packages.hpp"
#include "discover/pci_tree.hpp"

namespace xtopo {

/// Adds every readable GPU and partition to `machine`, with its links and with no rank yet.
void add_gpus(Sysfs& sysfs, const Kfd& kfd, PciTree& tree, Machine& machine);

}  // namespace xtopo
