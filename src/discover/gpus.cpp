#include "discover/devices.hpp"

#include <algorithm>
#include <utility>

#include "discover/drm.hpp"
#include "discover/host.hpp"
#include "discover/packages.hpp"
#include "topo/architecture.hpp"
#include "topo/catalogue.hpp"
#include "topo/finding_ids.hpp"
#include "topo/pci.hpp"
#include "topo/wiring.hpp"

namespace xtopo {
namespace {

/// hipDeviceProp_t's `arch` bits, which are the same in RCCL's dumps of every product.
constexpr int kHipFeatures = 38911;

const KfdLink* link_to_cpu(const Kfd& kfd, const Package& package) {
  const KfdLink* nearest = nullptr;
  for (const KfdLink& link : package.links) {
    if (std::ranges::binary_search(kfd.cpus, link.to) &&
        (nearest == nullptr || link.weight < nearest->weight))
      nearest = &link;
  }
  return nearest;
}

/// KFD numbers only the NUMA nodes that have CPUs.
int numa_of_kfd_node(const Machine& machine, int node) {
  int seen = 0;
  for (const Cpu& cpu : machine.cpus) {
    if (cpu.affinity && cpus_of(cpu).empty()) continue;
    if (cpu.affinity && seen++ == node) return cpu.numa;
  }
  return node;
}

/// Adds what is a partition's own to what it shares with its siblings.
DriverFacts facts_of(Sysfs& sysfs, const KfdNode& node, DriverFacts facts) {
  facts.kfd_node = node.id;
  facts.render_minor = node.render_minor;

  facts.unique_id = node.unique_id;
  facts.hive_id = node.hive_id;
  facts.simds = node.simds;
  if (!sysfs.wants_all()) return facts;
  if (node.render_minor) facts.card = card_beside_render_node(sysfs, *node.render_minor);
  read_kfd_memory(sysfs, node.id, facts);
  return facts;
}

void add_package(Sysfs& sysfs, const Kfd& kfd, const Package& package, PciTree& tree,
                 Machine& machine) {
  const KfdLink* const to_cpu = link_to_cpu(kfd, package);
  std::optional<int> numa;
  if (to_cpu != nullptr) numa = numa_of_kfd_node(machine, to_cpu->to);
  const KfdNode& first = *package.parts.front().node;
  const Architecture& architecture = architecture_named(first.arch.value_or(""));
  const bool is_radeon =
      architecture.rdna || (!architecture.has_partitions && package.path &&
                            sysfs.number<std::uint32_t>(*package.path + "/class", 16) == kVgaClass);
  const PciIndex index = package.path ? tree.add({*package.path, numa, is_radeon})
                                      : tree.add_unlisted(package.address, numa);
  PciDevice& pci = machine.pci[index];
  if (!is_gpu_class(pci.pci_class.value_or(0))) pci.pci_class = kAcceleratorClass;
  if (!pci.vendor) pci.vendor = first.vendor;
  if (!pci.device) pci.device = first.device;

  for (const auto& [node, partition] : package.parts) {
    Gpu& gpu = machine.gpus.emplace_back();
    gpu.pci = index;
    gpu.dev = Dev{static_cast<int>(machine.gpus.size() - 1)};
    gpu.partition = partition;
    gpu.sm = node->compute_units.value_or(0) / (architecture.rdna ? 2 : 1);
    gpu.arch = node->arch.value_or(std::string(kUnknown));
    gpu.features = kHipFeatures;
    if (architecture.integrated || node->has_cpu_cores ||
        (to_cpu != nullptr && to_cpu->weight == KfdLink::kWeightInside))
      gpu.integrated = true;
    gpu.driver = facts_of(sysfs, *node, package.facts);
    gpu.driver.has_atomics = to_cpu == nullptr || to_cpu->has_atomics;
  }
}

/// How many partitions a GPU should have. CPX means one for each die, which its size tells.
std::size_t promised_partitions(const Machine& machine, const std::vector<Partitions>& all,
                                const Gpu& gpu) {
  const std::optional<std::string>& mode = gpu.driver.compute_partition;
  if (mode == "DPX") return 2;
  if (mode == "TPX") return 3;
  if (mode == "QPX") return 4;
  const Product* const product = product_of(machine, gpu);
  if (product != nullptr && !is_virtual_function(machine.pci[gpu.pci].device))
    return product->compute_units / gpu.sm.value_or(1);
  std::size_t most = 0;
  for (const Partitions& partitions : all) {
    const Gpu& other = machine.gpus[partitions.front()];
    if (other.sm == gpu.sm && machine.pci[other.pci].device == machine.pci[gpu.pci].device)
      most = std::max(most, partitions.size());
  }
  return most;
}

void report_short_gpus(Sysfs& sysfs, const Machine& machine) {
  const std::vector<Partitions> all = physical_gpus(machine);
  Findings short_gpus;
  std::size_t missing = 0;
  for (const Partitions& partitions : all) {
    const Gpu& gpu = machine.gpus[partitions.front()];
    const std::size_t promised = gpu.partition ? promised_partitions(machine, all, gpu) : 1;
    if (partitions.size() >= promised) continue;
    missing += promised - partitions.size();
    short_gpus.push_back(
        {"missing-partition",
         Severity::warning,
         kfd_path(gpu.driver.kfd_node.value_or(0)),
         cat("GPU ", address_of(machine, gpu), " has ", partitions.size(), " of its ", promised,
             " partitions"),
         "look for amdgpu errors in the kernel log; older kernels run out of DRM minors at 64",
         {},
         {location_of(machine, gpu.pci)}});
  }
  if (std::cmp_less_equal(missing, machine.hidden_gpus)) return;
  for (Finding& finding : short_gpus) sysfs.report(std::move(finding));
}

void report_gaps(Sysfs& sysfs, const Kfd& kfd, const std::vector<Package>& packages) {
  std::vector<std::string> unlisted;
  for (const Package& package : packages) {
    if (!package.path) unlisted.push_back(to_string(package.address));
  }
  if (!unlisted.empty()) {
    sysfs.report({"no-pci-data", Severity::note, "/sys/bus/pci/devices/" + unlisted.front(),
                  cat("sysfs has no PCI data for ", count_of(unlisted.size(), "GPU"),
                      "; each hangs directly under its NUMA node, at an assumed Gen3 x16"),
                  "make /sys/bus/pci and /sys/devices readable, or record the machine with `xtopo "
                  "capture`"});
  }
  if (!kfd.hidden.empty()) {
    sysfs.report({"hidden-gpus", Severity::note, kfd_path(kfd.hidden.front()) + "/properties",
                  cat(kfd.hidden.size(), " of ", kfd.hidden.size() + kfd.gpus.size(),
                      " GPUs are present but not permitted: a device cgroup denies them"),
                  "to use them, give the container or job their render nodes"});
  } else if (packages.empty() && is_wsl(sysfs)) {
    sysfs.report({"no-gpu", Severity::note, "/dev/dxg",
                  "this is WSL, where Windows drives the GPUs, and Linux has no topology for them",
                  "run xtopo on native Linux, or give it RCCL's dump with -i"});
  } else if (packages.empty()) {
    sysfs.report({"no-gpu", Severity::note, cat(kKfdTopology, "/nodes"), "no AMD GPU was found",
                  "if there should be one, load the amdgpu driver"});
  }
}

}  // namespace

void add_gpus(Sysfs& sysfs, const Kfd& kfd, PciTree& tree, Machine& machine) {
  std::vector<Package> packages = find_packages(sysfs, kfd);
  machine.hidden_gpus = static_cast<int>(kfd.hidden.size());
  Hives hives(sysfs);
  for (Package& package : packages) {
    find_peer_links(sysfs, kfd, hives, package, packages);
    add_package(sysfs, kfd, package, tree, machine);
    machine.gpus.back().links = std::move(package.peer_links);
  }
  expand_links(machine);
  report_gaps(sysfs, kfd, packages);
  report_short_gpus(sysfs, machine);
}

}  // namespace xtopo
