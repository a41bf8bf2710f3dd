#pragma once

#include "discover/pci_tree.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {

/// Reads "0c42:a103:0017:5b2a".
std::optional<std::uint64_t> parse_guid(std::string_view text);

/// Adds the RDMA ports that are up, or if there are none, the physical Ethernet interfaces that
/// are. An RDMA port gets `gdr` = true, for the caller to withdraw if the kernel cannot do it.
void add_nics(Sysfs& sysfs, const Settings& settings, PciTree& tree, Machine& machine);

void add_plugin_nics(Sysfs& sysfs, const PluginNics& nics, PciTree& tree, Machine& machine);

}  // namespace xtopo
