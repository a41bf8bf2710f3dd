// `xtopo show`, and its JSON.
#include "show.hpp"

#include "commands.hpp"
#include "json.hpp"
#include "xtopo/hardware.hpp"

namespace xtopo::cli {
namespace {

std::optional<int> numa_of(const Cpu& cpu) {
  return cpu.numa < 0 ? std::nullopt : std::optional(cpu.numa);
}

Json gpu_json(const Machine& machine, const Paths& paths, const Gpu& gpu) {
  Json nics = Json::array();
  for (const Nic* nic : nics_of(paths, gpu)) nics.push_back(nic->dev);
  const auto [product, bandwidth, memory] = hardware_of(machine, gpu);
  return {
      {"dev", gpu.dev},
      {"rank", gpu.rank},
      {"busid", address_of(machine, gpu)},
      {"alias", alias_of(machine, gpu)},
      {"partition", gpu.partition},
      {"arch", gpu.arch == kUnknown ? std::nullopt : gpu.arch},
      {"cus", gpu.arch && gpu.sm > 0 ? gpu.sm : std::nullopt},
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
      {"gdr", gpu.gdr},
      {"nics", nics},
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
      {"gdr", nic.gdr},
  };
}

Json cpu_json(const Cpu& cpu) {
  const CpuSet cpus = cpus_of(cpu);
  return {{"numa", numa_of(cpu)}, {"cpus", cpus.empty() ? Json() : Json(to_list(cpus))}};
}

Json show_json(const Machine& machine, const Paths& paths) {
  Json json = {{"gpus", Json::array()},
               {"nics", Json::array()},
               {"cpus", Json::array()},
               {"hidden_gpus", machine.hidden_gpus}};
  for (const Gpu& gpu : machine.gpus) json["gpus"].push_back(gpu_json(machine, paths, gpu));
  for (const Nic& nic : paths.machine().nics)
    json["nics"].push_back(nic_json(paths.machine(), nic));
  for (const Cpu& cpu : machine.cpus) json["cpus"].push_back(cpu_json(cpu));
  return json;
}

}  // namespace

std::vector<const Nic*> nics_of(const Paths& paths, const Gpu& gpu) {
  std::vector<const Nic*> nics;
  if (const std::optional<std::size_t> index = gpu.rank ? paths.gpu_of(*gpu.rank) : std::nullopt) {
    for (const std::size_t nic : paths.local_nics(*index).nics)
      nics.push_back(&paths.machine().nics[nic]);
  }
  return nics;
}

int show(const Options& options) {
  const Input input = open_input(options);
  const Paths paths(input.machine, input.settings);
  print_diagnostics(input);
  print_diagnostics(paths.graph().findings);
  if (options.json) {
    write_json(options, show_json(input.machine, paths));
  } else {
    write_result(options, show_text(input, paths, Style::for_results(options)));
  }
  return kFine;
}

}  // namespace xtopo::cli
