// The host apart from its devices: NUMA nodes, CPU model, identity and the kernel's features.
#pragma once

#include <optional>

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

struct KernelSupport {
  std::optional<bool> supported;  ///< Under these settings. Empty if the system does not say.
  bool needs_dmabuf = false;      ///< As in Machine.
};

/// `may_read_symbols` allows reading /proc/kallsyms, which takes a hundred times as long as
/// planning does.
KernelSupport kernel_support_for_gpudirect(Sysfs& sysfs, const Settings& settings,
                                           bool may_read_symbols);

/// The lines of a kernel's configuration, compressed or not, that GPUDirect depends on.
std::string relevant_kernel_options(std::string_view configuration);
/// The same for /proc/kallsyms, without the addresses.
std::string relevant_kernel_symbols(std::string_view symbols);

}  // namespace xtopo
