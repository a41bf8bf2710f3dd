// The host apart from its devices: NUMA nodes, CPU model and identity.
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

bool is_wsl(Sysfs& sysfs);

}  // namespace xtopo
