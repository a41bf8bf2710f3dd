// Rules about NICs and CPUs.
#include <algorithm>
#include <map>
#include <set>

#include "base/finding_ids.hpp"
#include "base/text.hpp"
#include "check/rules.hpp"
#include "graph/route.hpp"
#include "topo/device_name.hpp"
#include "topo/tree.hpp"

namespace xtopo {

void missing_nics(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  const Graph& graph = input.paths.graph();
  const std::vector<Partitions> gpus = physical_gpus(machine);
  std::vector<const Gpu*> without;
  std::set<NodeId> taken;
  for (const Partitions& partitions : gpus) {
    const auto is_near = [&](NodeId nic) {
      return route_through_host(graph, graph.gpu_nodes[partitions.front()], nic, Acs::ignore)
                 .path_class <= PathClass::pxb;
    };
    const auto nic = std::ranges::find_if(graph.nic_nodes, is_near);
    if (nic == graph.nic_nodes.end()) {
      without.push_back(&machine.gpus[partitions.front()]);
    } else if (!taken.insert(*nic).second) {
      return;  // GPUs share NICs here, so nothing says how many there should be.
    }
  }
  if (4 * without.size() > gpus.size()) return;
  const bool chosen = input.paths.settings().ib_hca && machine.discovered;
  for (const Gpu* gpu : without) {
    const std::string name = physical_name_of(machine, *gpu);
    findings.push_back(
        {"missing-nic",
         chosen ? Severity::note : Severity::warning,
         locate(machine, gpu->markup, name),
         cat(name, " has no NIC on its switch. The other ", taken.size(), " GPUs each have one"),
         "see whether that NIC's port is down, or NCCL_IB_HCA leaves it out",
         {},
         {location_of(machine, gpu->pci)}});
  }
}

void mixed_link_layers(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  std::map<LinkLayer, std::vector<std::string>> names;
  for (const Nic& nic : machine.nics) {
    if (nic.link_layer) names[*nic.link_layer].push_back(port_name(machine, nic));
  }
  if (names.size() < 2) return;
  std::vector<std::string> groups;
  groups.reserve(names.size());
  for (const auto& [layer, ports] : names)
    groups.push_back(cat(layer, " (", join_some(ports, 4), ')'));
  findings.push_back(
      {"mixed-link-layers", Severity::warning, "NICs",
       cat("the ports are of different kinds, which RCCL may try to connect to each other: ",
           join(groups, " and ")),
       "set NCCL_IB_HCA to the ports of one kind"});
}

void no_gpudirect(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  const bool has_rdma =
      std::ranges::any_of(machine.nics, [](const Nic& nic) { return nic.port > 0; });
  if (!machine.discovered || !has_rdma || machine.gpus.empty() || machine.gpus.front().gdr != false)
    return;
  findings.push_back({"no-gpudirect", Severity::note, "/sys/kernel/mm/memory_peers",
                      "there are RDMA NICs, but no sign of GPUDirect support, so network traffic "
                      "is staged through the CPU",
                      "load the peer memory module, or use a kernel built for DMA-BUF; in a "
                      "container, mount /boot"});
}

void cpu_masks(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  std::map<std::pair<HostId, unsigned>, const Cpu*> owners;
  for (const Cpu& cpu : machine.cpus) {
    const CpuSet cpus = cpus_of(cpu);
    const Cpu* rival = nullptr;
    for (const unsigned number : cpus) {
      const auto [owner, is_first] = owners.emplace(std::pair(host_of(cpu), number), &cpu);
      if (!is_first) rival = owner->second;
    }
    const std::string where = locate(machine, cpu.markup, cat("NUMA node ", cpu.numa));
    // A guest with one NUMA node is what overrides are for: its sysfs is the one that is wrong.
    const auto real = std::ranges::find(input.system.cpus, cpu.numa, &Cpu::numa);
    const bool comparable = machine.discovered && input.system.cpus.size() > 1 &&
                            real != input.system.cpus.end() && real->affinity;
    const char* const fix = "copy each mask from /sys/devices/system/node/nodeN/cpumap";

    if (comparable && cpus != cpus_of(*real)) {
      findings.push_back({"wrong-cpu-mask", Severity::warning, where,
                          cat("the file gives NUMA node ", cpu.numa, " CPUs ", to_list(cpus),
                              ", but sysfs gives it ", to_list(cpus_of(*real))),
                          fix});
    } else if (!comparable && rival != nullptr) {
      findings.push_back({"odd-cpu-mask", Severity::note, where,
                          cat("NUMA nodes ", rival->numa, " and ", cpu.numa, " share CPUs"), fix});
    } else if (!comparable && cpu.numa > 0 && !cpus.empty() && cpus.front() == 0 &&
               std::ranges::count(machine.cpus, 0, &Cpu::numa) > 0) {
      findings.push_back(
          {"odd-cpu-mask", Severity::note, where,
           cat("CPU 0 is on NUMA node ", cpu.numa, ", not 0, so the masks may be swapped"), fix});
    }
  }
}

}  // namespace xtopo
