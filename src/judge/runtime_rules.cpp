// Rules about what a job needs of the running system: device nodes, the kernel's settings, PCIe
// atomics and RoCE addresses.
#include <algorithm>

#include "base/files.hpp"
#include "judge/rules.hpp"

namespace xtopo {
namespace {

/// The PCI devices of the job's GPUs that `matches`, each once.
std::vector<PciIndex> gpus_where(const Machine& machine, const auto& matches) {
  std::vector<PciIndex> gpus;
  for (const Partitions& partitions : physical_gpus(machine)) {
    if (const Gpu& gpu = machine.gpus[partitions.front()]; matches(gpu)) gpus.push_back(gpu.pci);
  }
  return gpus;
}

/// Whether every ring must make a P2P hop over PCIe: two cards have no other link between them.
bool needs_pcie_p2p(const Paths& paths) {
  const ByGpu<Gpu>& gpus = paths.machine().gpus;
  const std::optional<GpuIndex> first =
      gpus.find_if([](const Gpu& gpu) { return gpu.integrated != true; });
  return first && gpus.find_if([&](const Gpu& gpu) {
    const GpuIndex other = gpus.index_of(gpu);
    return gpu.integrated != true &&
           paths.graph().nodes[paths.graph().gpu_nodes[other]].across.empty() &&
           paths.gpu_to_gpu(*first, other).path_class >= PathClass::pix &&
           paths.p2p(*first, other).allowed;
  });
}

}  // namespace

void unusable_gpus(const CheckInput& input, Findings& findings) {
  const Machine& system = input.host.before_override();
  if (!system.discovered) return;
  const auto& closed = input.health.closed_nodes;
  // The runtime skips a render node that is absent or forbidden by a cgroup. Any other failure, or
  // one of /dev/kfd, leaves it with no device at all.
  const auto fatal = std::ranges::find_if(closed, [&](const auto& node) {
    return node.first == "/dev/kfd" || closed.size() == system.gpus.size() ||
           (node.second != std::errc::no_such_file_or_directory &&
            node.second != std::errc::operation_not_permitted);
  });
  if (fatal != closed.end()) {
    findings.push_back(
        {"gpu-inaccessible", Severity::warning, fatal->first,
         cat("no job can use a GPU, since ", fatal->first,
             " cannot be opened: ", describe(fatal->second)),
         fatal->second == std::errc::permission_denied
             ? "add the user to the group that owns the node, usually render or video"
             : "give the container or job /dev/kfd and the render nodes in /dev/dri"});
    return;
  }
  if (!closed.empty())
    findings.push_back({"gpu-inaccessible", Severity::note, closed.front().first,
                        cat("jobs cannot use ", closed.size(), " of the ", system.gpus.size(),
                            " GPUs, whose render nodes are missing or forbidden"),
                        "to use them, give the container or job their render nodes"});
  if (!input.paths.machine().gpus.empty()) return;

  // Other commands only note that there is no GPU.
  if (const auto noted = std::ranges::find(findings, "no-gpu", &Finding::id);
      noted != findings.end()) {
    noted->severity = Severity::warning;
  } else {
    findings.push_back({"no-gpu", Severity::warning, "GPUs",
                        cat("a job would see none of the ",
                            count_of(system.gpus.size() + system.hidden_gpus, "GPU")),
                        system.gpus.empty()
                            ? "give the container or job their render nodes"
                            : "correct or unset ROCR_, HIP_ and CUDA_VISIBLE_DEVICES"});
  }
}

void missing_atomics(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  const std::vector<PciIndex> gpus = gpus_where(
      machine, [](const Gpu& gpu) { return !gpu.driver.has_atomics && gpu.integrated != true; });
  if (gpus.empty()) return;
  Finding finding{"no-pcie-atomics", Severity::warning, describe_device(machine, gpus.front()),
                  cat("RCCL's kernels cannot launch without PCIe atomics, and there are none "
                      "between the CPU and ",
                      describe_devices(machine, gpus)),
                  "move the card to a slot that is wired to the CPU and not to the chipset; in "
                  "a guest, have the hypervisor pass atomics through"};
  findings.push_back(blame(machine, gpus, std::move(finding)));
}

void kernel_settings(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  if (machine.gpus.empty()) return;
  if (input.health.numa_balancing && machine.cpus.size() > 1)
    findings.push_back({"numa-balancing", Severity::note, "/proc/sys/kernel/numa_balancing",
                        "automatic NUMA balancing is on, which can make a job's speed uneven",
                        "run `sysctl kernel.numa_balancing=0`"});
  const std::vector<PciIndex> gpus = gpus_where(machine, [&](const Gpu& gpu) {
    const PciHealth* const state = health_of(input, address_of(machine, gpu));
    return state != nullptr && state->iommu_translates;
  });
  if (gpus.empty()) return;
  const bool may_hang = needs_pcie_p2p(input.paths);
  Finding finding{
      "iommu-translates", may_hang ? Severity::warning : Severity::note, "/proc/cmdline",
      cat("the IOMMU translates the addresses of ", describe_devices(machine, gpus),
          may_hang ? ", which is known to hang P2P over PCIe"
                   : ", which RCCL warns may hang a job"),
      input.health.boots_with_passthrough
          ? "iommu=pt is set and has had no effect; look for the cause in the kernel log"
          : "unless the host needs the isolation, boot with iommu=pt"};
  findings.push_back(blame(machine, gpus, std::move(finding)));
}

void roce_addresses(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  const int index = input.paths.settings().ib_gid_index;
  std::map<Gid, std::vector<PciIndex>> adapters;
  bool has_routable = true;
  for (const Nic& nic : machine.nics) {
    const std::optional<NicIndex> port = input.health.spare.nics.find_if(
        [&](const Nic& other) { return other.name == nic.name && other.port == nic.port; });
    if (!port || !nic.parent.pci || input.health.ports[*port].gids.empty()) continue;
    const std::vector<Gid>& gids = input.health.ports[*port].gids;
    // With no index set, RCCL takes the best entry.
    const Gid best = std::ranges::max(gids);
    const Gid used = index < 0 ? best : index < std::ssize(gids) ? gids[index] : Gid::empty;
    if (used == Gid::routable) continue;
    has_routable = has_routable && best == Gid::routable;
    if (std::ranges::count(adapters[used], *nic.parent.pci) == 0)
      adapters[used].push_back(*nic.parent.pci);
  }
  for (const auto& [used, devices] : adapters) {
    Finding finding{
        "roce-gid", used == Gid::empty && input.may_span() ? Severity::warning : Severity::note,
        index < 0 ? describe_device(machine, devices.front())
                  : cite(input.paths.settings(), "NCCL_IB_GID_INDEX"),
        cat(index < 0 ? "the best GID" : cat("GID ", index), " of ",
            describe_devices(machine, devices),
            used == Gid::empty        ? " is empty, so no connection can be made"
            : used == Gid::link_local ? " is link-local, so it reaches no other subnet"
                                      : " is for RoCE v1, so it reaches no other subnet"),
        has_routable ? "unset NCCL_IB_GID_INDEX, so that RCCL chooses each port's routable GID"
                     : "give each port's network interface an IP address"};
    findings.push_back(blame(machine, devices, std::move(finding)));
  }
}

void slow_xgmi(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  const auto state_of = [&](PciIndex pci) { return health_of(input, machine.pci[pci].address); };
  const auto lanes = [&](PciIndex pci) { return state_of(pci)->xgmi_lanes.value(); };
  const auto speed = [&](PciIndex pci) { return state_of(pci)->xgmi_gbit_per_s.value(); };
  const auto rate = [&](PciIndex pci) { return Bandwidth{lanes(pci) * (speed(pci) / 8.0)}; };
  const auto words_for = [&](PciIndex pci) {
    return cat('x', lanes(pci), " at ", speed(pci), " Gb/s");
  };
  const std::vector<PciIndex> gpus = gpus_where(machine, [&](const Gpu& gpu) {
    const PciHealth* const state = state_of(gpu.pci);
    return state != nullptr && state->xgmi_lanes && state->xgmi_gbit_per_s;
  });
  for (const PciIndex pci : gpus) {
    const PciIndex best = std::ranges::max(gpus, {}, rate);
    if (rate(pci) == rate(best) || machine.pci[pci].device != machine.pci[best].device) continue;
    Finding finding{"xgmi-slow", severity_of_loss(rate(pci), rate(best)),
                    describe_device(machine, pci),
                    cat("the XGMI links of ", describe_device(machine, pci), " run ",
                        words_for(pci), ", where those of its peers run ", words_for(best)),
                    "look for XGMI errors in the kernel log, then reset the GPUs"};
    findings.push_back(blame(machine, {pci}, std::move(finding)));
  }
}

}  // namespace xtopo
