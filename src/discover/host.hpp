// The host apart from its devices: NUMA nodes, CPU model, identity, and kernel support.
#pragma once

#include "discover/sysfs.hpp"
#include "xtopo/machine.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {

/// What every NUMA node of the host shares. It has no number or affinity.
Cpu read_cpu_model(Sysfs& sysfs, const Settings& settings);

/// A copy of `model` for each NUMA node. Empty if the source has no NUMA data.
ByCpu<Cpu> read_numa_nodes(Sysfs& sysfs, const Cpu& model);

bool is_hyper_v_guest(Sysfs& sysfs);

/// Whether the kernel can give a NIC access to GPU memory. `thorough` allows a slow last test.
bool kernel_supports_gdr(Sysfs& sysfs, const Settings& settings, bool thorough);

}  // namespace xtopo
