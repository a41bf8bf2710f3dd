// Helpers for the stages that build, edit or describe a Machine.
#pragma once

#include <cstdint>
#include <string>

#include "xtopo/machine.hpp"

namespace xtopo {

/// Tells the hosts of a machine apart. A machine has several only if it is a pod.
using HostId = std::uint64_t;

inline HostId host_of(const Cpu& cpu) { return cpu.host_hash.value_or(0); }
inline HostId host_of(const Machine& machine, Place place) {
  return host_of(machine.cpus[place.cpu]);
}
inline HostId host_of(const Machine& machine, const Gpu& gpu) {
  return host_of(cpu_of(machine, gpu));
}
/// For each CPU, the number of its host, counting hosts as they first appear.
std::vector<std::size_t> host_numbers(const Machine& machine);

/// Throws Error if the machine is a pod.
void require_one_host(const Machine& machine);

/// The place of something that hangs under `machine.pci[pci]`.
inline Place below(const Machine& machine, std::size_t pci) {
  return {machine.pci[pci].parent.cpu, pci};
}

/// "file:line" if the element came from a file, else `device`.
std::string locate(const Machine& machine, const Markup& markup, std::string device);
/// "GPU 0000:0c:00.0", with " partition 3" if it is one.
std::string name_of(const Machine& machine, const Gpu& gpu);
/// "NIC mlx5_0", with its port if that is not the first.
std::string name_of(const Nic& nic);

/// Puts GPUs and NICs in the order that Machine promises.
void sort_devices(Machine& machine);
/// Drops PCI devices with no GPU or NIC at or below them.
void prune_pci(Machine& machine);
/// Orders NUMA nodes by number, and PCI siblings by address, as RCCL's discovery does.
void sort_tree(Machine& machine);

}  // namespace xtopo
