#include "discover/discover.hpp"

#include "discover/steps.hpp"
#include "topo/edits.hpp"
#include "topo/finding_ids.hpp"
#include "topo/pci.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// Reports what is odd about PCI devices that are no part of the tree.
void report_wide_domains(Sysfs& sysfs) {
  for (const std::string& name : sysfs.list("/sys/bus/pci/devices")) {
    const std::optional<PciAddress> address = address_in(name);
    if (!address || address->domain <= 0xffff) continue;
    const std::string path = "/sys/bus/pci/devices/" + name;
    if (!sysfs.follow(path)) continue;
    sysfs.report({"wide-pci-domain", Severity::note, path,
                  "this PCI domain needs more than 16 bits; xtopo handles that, but RCCL's ids "
                  "cannot hold it",
                  "if RCCL must use a GPU or NIC in this domain, turn off Intel VMD for its slot"});
    return;
  }
}

/// KFD and HIP go on listing a GPU that has fallen off the bus, so the rest keep their numbers.
void drop_fallen_gpus(Sysfs& sysfs, Machine& machine) {
  std::vector<PciIndex> fallen;
  for (const Partitions& partitions : physical_gpus(machine)) {
    const PciIndex pci = machine.gpus[partitions.front()].pci;
    const std::optional<std::string> path = pci_path(sysfs, machine.pci[pci].address);
    if (!path || !has_left_the_bus(sysfs, *path)) continue;
    fallen.push_back(pci);
    sysfs.report({"gpu-missing", Severity::note, *path,
                  "this GPU no longer answers on the PCI bus, and is left out",
                  "run `xtopo check`"});
  }
  if (!fallen.empty()) remove_gpus(machine, fallen);
}

Machine scan(const FileSource& files, const Settings& settings, const std::optional<HipReport>& hip,
             const std::optional<PluginNics>& nics, Detail detail) {
  Machine machine;
  machine.discovered = true;
  Sysfs sysfs(files, machine.findings, detail);
  const Cpu model = read_cpu_model(sysfs, settings);
  machine.cpus = read_numa_nodes(sysfs, model);
  machine.hyper_v = is_hyper_v_guest(sysfs);
  if (sysfs.wants_all() && is_guest(sysfs)) machine.guest = true;

  PciTree tree(sysfs, machine, model);
  const Kfd kfd = read_kfd_nodes(sysfs);
  add_gpus(sysfs, kfd, tree, machine);
  assign_ranks(sysfs, kfd, settings, hip, machine);
  add_nics(sysfs, settings, nics, tree, machine);
  read_gpudirect(sysfs, settings, nics.has_value(), machine);
  tree.read_acs();
  tree.read_speeds();
  tree.read_switch_links(settings);
  report_wide_domains(sysfs);
  if (machine.cpus.empty()) tree.cpu(-1);
  // RCCL needs a class on every device. GPUs and NICs have one by now, so the rest are switches.
  for (PciDevice& pci : machine.pci) pci.pci_class = pci.pci_class.value_or(kBridgeClass);
  drop_fallen_gpus(sysfs, machine);
  sort_tree(machine);
  return machine;
}

}  // namespace

Machine discover(const FileSource& files, const Settings& settings,
                 const std::optional<HipReport>& hip, const std::optional<PluginNics>& nics,
                 Detail detail) {
  const std::string counter = cat(kKfdTopology, "/generation_id");
  Findings findings;
  Sysfs sysfs(files, findings);
  // Repartitioning during a scan would give half of one machine and half of another.
  constexpr int kAttempts = 3;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const std::optional<std::uint64_t> before = sysfs.number<std::uint64_t>(counter);
    Machine machine = scan(files, settings, hip, nics, detail);
    if (sysfs.number<std::uint64_t>(counter) == before) {
      add_all(machine.findings, findings);
      return machine;
    }
    sysfs.report({"topology-changed", Severity::note, counter,
                  "the GPUs changed during the scan, so it was repeated", "nothing to do"});
  }
  throw Error(counter,
              "the GPUs keep changing; try again when the reset or repartitioning is over");
}

}  // namespace xtopo
