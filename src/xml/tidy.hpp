// Tidies a freshly read machine: repeated ids, and devices that RCCL or NCCL lists several times.
#pragma once

#include "xtopo/machine.hpp"

namespace xtopo {

/// Stands for a dev that the file does not give, until make_ids_unique has run.
inline constexpr Dev kNoDev{-1};

/// Renumbers repeated devs and ranks in a freshly read file, and reports every repeated id.
void make_ids_unique(Machine& machine);

/// Releases without partition support give each partition its own `<pci>`, at its alias address.
/// This moves the partitions under their physical GPU, whose links they share.
void gather_partitions(Machine& machine);

/// An interface with no PCI device is listed under each CPU that has a rank. This keeps the first,
/// and marks the ports of RCCL's socket plugin as sockets.
void gather_interfaces(Machine& machine);

/// Whether a port has the attributes that RCCL's socket plugin gives.
bool looks_like_socket(const Nic& nic);

}  // namespace xtopo
