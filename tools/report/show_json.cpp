#include "report/reports.hpp"

#include "base/lists.hpp"
#include "render/json.hpp"
#include "topo/architecture.hpp"
#include "topo/catalogue.hpp"

namespace xtopo {
namespace {

std::optional<int> numa_of(const Cpu& cpu) {
  return cpu.numa < 0 ? std::nullopt : std::optional(cpu.numa);
}

/// A file's 0 says "unknown".
Json pcie_json(const PciDevice& pci) {
  const auto known = [](auto value) { return value > 0 ? Json(value) : Json(); };
  return {{"gt_per_s", known(pci.gt_per_s)},
          {"width", known(pci.width)},
          {"trained_width", known(working_width(pci))},
          {"trained_gt_per_s", known(working_speed(pci))},
          {"current_gt_per_s", known(pci.idle_gt_per_s.value_or(working_speed(pci)))}};
}

Json gpu_json(const Machine& machine, const Paths& paths, const Gpu& gpu) {
  const auto dev_of = [&](NicIndex nic) { return paths.machine().nics[nic].dev; };
  const auto [product, bandwidth, memory] = hardware_of(machine, gpu);
  return {
      {"dev", gpu.dev},
      {"rank", gpu.rank},
      {"busid", address_of(machine, gpu)},
      {"alias", alias_of(machine, gpu)},
      {"partition", gpu.partition},
      {"arch", gpu.arch == kUnknown ? std::nullopt : gpu.arch},
      {"cus", compute_units_of(gpu)},
      {"numa", numa_of(cpu_of(machine, gpu))},
      {"render_minor", gpu.driver.render_minor},
      {"compute_partition", gpu.driver.compute_partition},
      {"memory_partition", gpu.driver.memory_partition},
      {"product", product},
      {"memory_gb_per_s", bandwidth},
      {"memory",
       {{"physical", memory.physical},
        {"addressable", memory.addressable},
        {"allocatable", memory.allocatable}}},
      {"pcie", pcie_json(machine.pci[gpu.pci])},
      {"xgmi_share", xgmi_share(gpu)},
      {"peer_groups", gpu.peer_groups},
      {"gdr", gpu.gdr},
      {"nics", transformed(nics_of(paths, gpu), dev_of)},
  };
}

Json nic_json(const Machine& machine, const Nic& nic) {
  return {
      {"dev", nic.dev},
      {"name", nic.name},
      {"port", nic.port},
      {"busid", address_of(machine, nic)},
      {"gb_per_s", speed_of(nic)},
      {"numa", numa_of(cpu_of(machine, nic))},
      {"pcie", nic.parent.pci ? pcie_json(machine.pci[*nic.parent.pci]) : Json()},
      {"gdr", nic.gdr},
      {"link_layer", nic.link_layer ? Json(to_string(*nic.link_layer)) : Json()},
  };
}

Json cpu_json(const Cpu& cpu) {
  const CpuSet cpus = cpus_of(cpu);
  return {{"numa", numa_of(cpu)}, {"cpus", cpus.empty() ? Json() : Json(to_list(cpus))}};
}

/// `describe` gives the JSON of one of `devices`, which is a list of `machine`.
Json list_json(const Machine& machine, const auto& devices, auto describe) {
  Json list = Json::array();
  for (const auto index : devices.indices()) {
    list.push_back(describe(devices[index]));
    add_host(list.back(), "host", device_name(machine, index));
  }
  return list;
}

}  // namespace

std::vector<NicIndex> nics_of(const Paths& paths, const Gpu& gpu) {
  const std::optional<GpuIndex> index = gpu.rank ? paths.gpu_of(*gpu.rank) : std::nullopt;
  return index ? paths.local_nics(*index).nics : std::vector<NicIndex>{};
}

std::string to_json(const ShowReport& report) {
  const Machine& whole = report.input.machine;
  const Machine& in_use = report.paths.machine();
  return report_text(
      {{"gpus", list_json(whole, whole.gpus,
                          [&](const Gpu& gpu) { return gpu_json(whole, report.paths, gpu); })},
       {"nics",
        list_json(in_use, in_use.nics, [&](const Nic& nic) { return nic_json(in_use, nic); })},
       {"cpus", list_json(whole, whole.cpus, cpu_json)},
       {"hidden_gpus", whole.hidden_gpus}});
}

}  // namespace xtopo
