// Undoing the ways in which RCCL and NCCL list one device several times.
#pragma once

#include "xtopo/machine.hpp"

namespace xtopo {

/// Releases that know no partitions give each its own `<pci>`, at its alias. This moves them under
/// their physical GPU, whose wires they share.
void gather_partitions(Machine& machine);

/// An interface with no PCI device is listed under each CPU that has a rank. This keeps the first,
/// and marks the ports of RCCL's socket plugin as sockets.
void gather_interfaces(Machine& machine);

/// Whether a port has the attributes that RCCL's socket plugin gives.
bool looks_like_socket(const Nic& nic);

}  // namespace xtopo
