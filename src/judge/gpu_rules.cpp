// Rules about GPUs and partitions that should be there and are not.
#include <algorithm>
#include <map>

#include "judge/rules.hpp"
#include "topo/catalogue.hpp"
#include "topo/wiring.hpp"

namespace xtopo {
namespace {

/// Adds a GPU like the first of its model, and linked to the others if its board is a full mesh.
void start_gpu(Machine& machine, const Machine& spare, PciIndex pci) {
  const auto is_alike = [&](const Gpu& gpu) {
    return machine.pci[gpu.pci].device == spare.pci[pci].device;
  };
  const std::optional<GpuIndex> model = machine.gpus.find_if(is_alike);
  const Product* const product = model ? product_of(machine, machine.gpus[*model]) : nullptr;
  if (product == nullptr || product->board.optional ||
      product->board.peers + 1 != product->board.gpus)
    return;

  Gpu gpu = machine.gpus[*model];
  gpu.pci = graft(machine, spare, below(spare, pci)).pci.value();
  gpu.partition.reset();
  gpu.links.clear();
  for (Gpu& peer : machine.gpus) {
    gpu.dev = std::max(gpu.dev, Dev{number(peer.dev) + 1});
    gpu.rank = std::max(gpu.rank.value(), Rank{number(peer.rank.value()) + 1});
    if (!is_alike(peer)) continue;
    gpu.links.push_back(gpu_link(alias_of(machine, peer), 1));
    peer.links.push_back(gpu_link(address_of(machine, gpu), 1));
  }
  machine.gpus.push_back(std::move(gpu));
}

}  // namespace

void unstarted_gpus(const CheckInput& input, Suspects& suspects) {
  const Machine& spare = input.health.spare;
  const std::vector<PciIndex>& gpus = input.health.unstarted_gpus;
  if (gpus.empty()) return;
  const auto addresses =
      transformed(gpus, [&](PciIndex pci) { return cat(spare.pci[pci].address); });
  // A job on some of the GPUs would not have had these.
  const bool has_all =
      input.host.before_override().hidden_gpus == 0 &&
      input.paths.machine().gpus.size() == input.host.before_override().gpus.size();
  Finding finding{
      "gpu-not-started", Severity::warning, "GPU " + addresses.front(),
      cat("the PCI bus has ", count_of(gpus.size(), "GPU"),
          " that the driver has not started: ", join_some(addresses, 8)),
      "look for amdgpu errors in the kernel log, then reset the GPU or restart the host"};
  suspects.push_back(
      {blame(spare, gpus, std::move(finding)), [&spare, &gpus, has_all](TrialHost& setup) {
         if (!has_all) return;
         for (const PciIndex pci : gpus) start_gpu(setup.machine, spare, pci);
       }});
}

/// Discovery has its own rule, which knows each GPU's mode. A dump lists only the partitions that
/// its job saw, so a short GPU is a fault only if the job had the whole board.
void missing_partitions(const CheckInput& input, Findings& findings) {
  constexpr std::size_t kSmallestBoard = 4;
  const Machine& machine = input.host.before_override();
  if (machine.discovered || input.host.from_log) return;
  using Model = std::tuple<HostId, std::optional<std::uint32_t>, std::optional<int>>;
  std::map<Model, std::vector<Partitions>> models;
  for (Partitions& partitions : physical_gpus(machine)) {
    const Gpu& gpu = machine.gpus[partitions.front()];
    models[{host_of(machine, gpu), machine.pci[gpu.pci].device, gpu.sm}].push_back(
        std::move(partitions));
  }
  for (const auto& [model, gpus] : models) {
    const Partitions& fullest = *std::ranges::max_element(gpus, {}, &Partitions::size);
    const Product* const product = product_of(machine, machine.gpus[fullest.front()]);
    if (gpus.size() < std::max(kSmallestBoard, product != nullptr ? product->board.gpus : 0))
      continue;
    for (const Partitions& partitions : gpus) {
      if (partitions.size() == fullest.size()) continue;
      const Gpu& gpu = machine.gpus[partitions.front()];
      const std::string name = describe_device(machine, gpu.pci);
      Finding finding{"missing-partition", Severity::warning, locate(machine, gpu.markup, name),
                      cat(name, " has ", count_of(partitions.size(), "partition"),
                          ", where its peers have ", fullest.size()),
                      "unless the job hid them, look for amdgpu errors in the kernel log; "
                      "older kernels run out of DRM minors at 64"};
      findings.push_back(blame(machine, {gpu.pci}, std::move(finding)));
    }
  }
}

}  // namespace xtopo
