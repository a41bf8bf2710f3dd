#include "override/changes.hpp"

#include <map>

#include "base/text.hpp"

namespace xtopo {
namespace {

std::string chosen_nics(const Paths& paths, GpuIndex gpu) {
  const auto names = texts_of(device_names(paths.machine(), paths.local_nics(gpu).nics));
  return names.empty() ? "none" : join(names, "+");
}

}  // namespace

std::vector<OverrideChange> list_changes(const Paths& before, const Paths& after) {
  const Machine& machine = before.machine();
  const std::vector<Partitions> gpus = physical_gpus(machine);
  const auto gdr = [](const Paths& paths, GpuIndex gpu, NicIndex nic) {
    return paths.gdr(gpu, nic, Direction::receive).allowed ? "on" : "off";
  };

  // Keyed by description, so that the devices that undergo the same change are grouped.
  std::map<std::string, OverrideChange> changes;
  const auto compare = [&](std::string_view property, std::string_view from, std::string_view to,
                           const std::vector<DeviceName>& devices) {
    if (from == to) return;
    const OverrideChange change{std::string(property), std::string(from), std::string(to), {}};
    changes.try_emplace(to_string(change), change).first->second.devices.push_back(devices);
  };
  const auto compare_paths = [&](std::string_view ends, const Path& from, const Path& to,
                                 const std::vector<DeviceName>& devices) {
    compare(cat(ends, " path class"), to_string(from.path_class), to_string(to.path_class),
            devices);
    compare(cat(ends, " bandwidth"), to_string(from.bandwidth), to_string(to.bandwidth), devices);
  };
  for (const Partitions& partitions : gpus) {
    const GpuIndex gpu = partitions.front();
    const DeviceName name = device_name(machine, gpu);
    for (const Partitions& peer : gpus) {
      compare_paths("GPU-GPU", before.gpu_to_gpu(gpu, peer.front()),
                    after.gpu_to_gpu(gpu, peer.front()),
                    {name, device_name(machine, peer.front())});
    }
    for (const NicIndex now : after.machine().nics.indices()) {
      const DeviceName nic = device_name(after.machine(), now);
      const std::optional<NicIndex> was = find_device(machine, machine.nics, nic);
      if (!was) continue;
      compare_paths("GPU-NIC", before.gpu_to_nic(gpu, *was), after.gpu_to_nic(gpu, now),
                    {name, nic});
      compare("GPUDirect", gdr(before, gpu, *was), gdr(after, gpu, now), {name, nic});
    }
    compare("NUMA node", cat(cpu_of(machine, machine.gpus[gpu]).numa),
            cat(cpu_of(after.machine(), after.machine().gpus[gpu]).numa), {name});
    compare("NIC choice", chosen_nics(before, gpu), chosen_nics(after, gpu), {name});
  }
  return transformed(changes, [](const auto& entry) { return entry.second; });
}

std::string to_string(const OverrideChange& change, std::size_t most) {
  const auto name = [](const std::vector<DeviceName>& ends) { return join(texts_of(ends), "-"); };
  return cat(change.property, " from ", change.before, " to ", change.after, ": ",
             join_some(transformed(change.devices, name), most));
}

}  // namespace xtopo
