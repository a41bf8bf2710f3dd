// The steps by which discover() adds GPUs, their ranks and NICs to a Machine.
#pragma once

#include "discover/discover.hpp"
#include "discover/packages.hpp"
#include "discover/pci_tree.hpp"

namespace xtopo {

/// Adds every readable GPU and partition to `machine`, with its links and with no rank yet.
void add_gpus(Sysfs& sysfs, const Kfd& kfd, PciTree& tree, Machine& machine);

/// Ranks the GPUs in HIP's order, and leaves those that HIP does not show without a rank. Without
/// a report, works out what HIP would say.
void assign_ranks(Sysfs& sysfs, const Kfd& kfd, const Settings& settings,
                  const std::optional<HipReport>& hip, Machine& machine);

/// Adds a `plugin`'s ports, or else those of the first network that RCCL would find: Slingshot,
/// verbs, then sockets. An RDMA port gets `gdr` = true, for the caller to withdraw if the kernel
/// cannot do it.
void add_nics(Sysfs& sysfs, const Settings& settings, const std::optional<PluginNics>& plugin,
              PciTree& tree, Machine& machine);

}  // namespace xtopo
