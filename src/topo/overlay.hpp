#pragma once

#include "xtopo/machine.hpp"

namespace xtopo {

/// Lays a topology file over a machine, as NCCL_TOPO_FILE does. The file's placement and values
/// win, gaps are filled from the machine, and devices that the machine lacks are dropped. Which
/// GPUs there are, and their dev and rank, is always the machine's. Throws Error if either has
/// several hosts.
Machine overlay(const Machine& machine, const Machine& file);

/// The entry of an override `file` for a GPU of `machine`, by address and partition. RCCL goes by
/// dev, which differs between containers. Null if there is none.
const Gpu* entry_for(const Machine& file, const Machine& machine, const Gpu& gpu);
/// By name, as in RCCL, which may be part of a merged name. Among namesakes, by port.
const Nic* entry_for(const Machine& file, const Nic& nic);

}  // namespace xtopo
