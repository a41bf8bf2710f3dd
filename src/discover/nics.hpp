#pragma once

#include "discover/pci_tree.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {

/// Adds the ports of the first network that RCCL would find: Slingshot, verbs, then sockets. An
/// RDMA port gets `gdr` = true, for the caller to withdraw if the kernel cannot do it.
void add_nics(Sysfs& sysfs, const Settings& settings, PciTree& tree, Machine& machine);

void add_plugin_nics(Sysfs& sysfs, const PluginNics& nics, PciTree& tree, Machine& machine);

}  // namespace xtopo
