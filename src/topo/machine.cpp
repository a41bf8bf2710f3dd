#include "xtopo/machine.hpp"

#include <array>

#include "topo/cpu_set.hpp"

namespace xtopo {

PciAddress address_of(const Machine& machine, const Gpu& gpu) {
  return machine.pci[gpu.pci].address;
}

std::optional<PciAddress> address_of(const Machine& machine, const Nic& nic) {
  if (!nic.parent.pci) return {};
  return machine.pci[*nic.parent.pci].address;
}

PciAddress alias_of(const Machine& machine, const Gpu& gpu) {
  const PciAddress address = address_of(machine, gpu);
  return address.with_function(address.function | gpu.partition.value_or(0));
}

const Cpu& cpu_of(const Machine& machine, const Gpu& gpu) {
  return machine.cpus[machine.pci[gpu.pci].parent.cpu];
}

const Cpu& cpu_of(const Machine& machine, const Nic& nic) { return machine.cpus[nic.parent.cpu]; }

CpuSet cpus_of(const Cpu& cpu) {
  return cpus_from_mask(cpu.affinity.value_or(""), cpu.affinity_offset.value_or(0))
      .value_or(CpuSet{});
}

std::optional<Bandwidth> speed_of(const Nic& nic) {
  const int megabits = nic.mbit_per_s.value_or(0);
  if (megabits <= 0) return {};
  return Bandwidth{megabits / 8000.0};
}

bool usable(const Nic& nic) {
  return nic.kind == Nic::Kind::net && nic.dev && nic.net.value_or(true);
}

std::optional<Dev> dev_for(const Nic& nic, std::optional<Rank> rank) {
  if (nic.users.empty()) return nic.dev;
  for (const auto& [user, dev] : nic.users) {
    if (user == rank) return dev;
  }
  return {};
}

std::vector<Partitions> physical_gpus(const Machine& machine) {
  std::vector<Partitions> groups;
  groups.reserve(machine.gpus.size());
  ByPci<std::optional<std::size_t>> group_of(machine.pci.size());
  for (const GpuIndex gpu : machine.gpus.indices()) {
    std::optional<std::size_t>& group = group_of[machine.gpus[gpu].pci];
    if (!group) {
      group = groups.size();
      groups.emplace_back();
    }
    groups[*group].push_back(gpu);
  }
  return groups;
}

int working_width(const PciDevice& pci) {
  const int width = pci.width.value_or(0);
  return pci.trained_width > 0 && (width == 0 || pci.trained_width < width) ? *pci.trained_width
                                                                            : width;
}

double working_speed(const PciDevice& pci) {
  const double speed = pci.gt_per_s.value_or(0);
  const double trained = pci.trained_gt_per_s.value_or(0);
  return trained > 0 && (speed == 0 || trained < speed) ? trained : speed;
}

double xgmi_share(const Gpu& gpu) {
  const auto share = [](std::optional<int> now, std::optional<int> full) {
    return now > 0 && now < full ? static_cast<double>(*now) / *full : 1;
  };
  return share(gpu.xgmi_width, kFullXgmiWidth) * share(gpu.xgmi_speed, gpu.xgmi_full_speed);
}

std::string_view to_string(LinkLayer layer) {
  constexpr std::array kNames = {"InfiniBand", "RoCE", "Slingshot", "socket"};
  return kNames.at(static_cast<std::size_t>(layer));
}

}  // namespace xtopo
