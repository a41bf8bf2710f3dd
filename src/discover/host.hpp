// The host apart from its devices: NUMA nodes, CPU model, identity and the kernel's features.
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

/// Says of each GPU and NIC whether it has GPUDirect. A plugin has tried GPUDirect for itself, so
/// if the NICs are `from_plugin`, their answer is trusted.
void read_gpudirect(Sysfs& sysfs, const Settings& settings, bool from_plugin, Machine& machine);

/// The lines of a kernel's configuration, compressed or not, that GPUDirect depends on.
std::string relevant_kernel_options(std::string_view configuration);
/// The same for /proc/kallsyms, without the addresses.
std::string relevant_kernel_symbols(std::string_view symbols);

}  // namespace xtopo
