// Rules about the PCI tree.
#include <algorithm>
#include <map>

#include "base/finding_ids.hpp"
#include "base/text.hpp"
#include "check/rules.hpp"
#include "graph/figures.hpp"
#include "topo/device_name.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

const PciHealth* health_of(const CheckInput& input, PciAddress address) {
  const auto found = std::ranges::find(input.health.pci, address, &PciHealth::address);
  return found == input.health.pci.end() ? nullptr : &*found;
}

/// For each PCI device, whether it is a switch where traffic to or from a GPU could turn around.
ByPci<bool> turning_points(const Machine& machine) {
  ByPci<int> children(machine.pci.size());
  for (const PciDevice& pci : machine.pci) {
    if (pci.parent.pci) ++children[*pci.parent.pci];
  }
  ByPci<bool> turns(machine.pci.size());
  for (const Gpu& gpu : machine.gpus) {
    for (auto above = machine.pci[gpu.pci].parent.pci; above;
         above = machine.pci[*above].parent.pci)
      turns[*above] = children[*above] > 1;
  }
  return turns;
}

}  // namespace

void degraded_links(const CheckInput& input, Findings& findings) {
  std::vector<std::string> slow;
  for (const PciDevice& pci : input.system.pci) {
    const PciHealth* const now = health_of(input, pci.address);
    if (now != nullptr && now->gt_per_s && now->gt_per_s < pci.gt_per_s)
      slow.push_back(cat(pci.address, " (", *now->gt_per_s, " of ", *pci.gt_per_s, " GT/s)"));
    const int width = working_width(pci);
    if (width >= pci.width.value_or(0)) continue;
    const double speed = pci.gt_per_s > 0 ? *pci.gt_per_s : kDefaultGtPerS;
    findings.push_back(
        {"pcie-narrow",
         Severity::warning,
         to_string(pci.address),
         cat("its link", now != nullptr ? cat(" to ", now->port) : "", " trained at x", width,
             ", where both ends can do x", *pci.width),
         "reseat the card, riser or cable, and check the slot's bifurcation in the firmware",
         pcie_bandwidth(speed, *pci.width - width),
         {{pci.address}}});
  }
  if (slow.empty()) return;
  findings.push_back({"pcie-slow", Severity::note, slow.front().substr(0, slow.front().find(' ')),
                      "below full speed, which may be idle power saving: " + join_some(slow, 4),
                      "check again under load"});
}

void acs_redirects(const CheckInput& input, Findings& findings) {
  const ByPci<bool> turns = turning_points(input.system);
  std::map<PciAddress, const PciHealth*> ports;
  for (const PciDevice& pci : input.system.pci) {
    const PciHealth* const state =
        pci.parent.pci && turns[*pci.parent.pci] ? health_of(input, pci.address) : nullptr;
    if (state != nullptr) ports.emplace(state->port, state);
  }

  std::vector<std::string> unknown;
  for (const auto& [port, state] : ports) {
    if (!state->acs_is_known) unknown.push_back(to_string(port));
    if (std::ranges::find(input.system.pci, state->address, &PciDevice::address)->acs_redirect !=
        true)
      continue;
    findings.push_back(
        {"acs-redirect",
         Severity::warning,
         cat("bridge ", port),
         cat("ACS sends peer traffic from ", state->address,
             " up to the CPU, which slows a collective or hangs it"),
         cat("unless virtual machines need the isolation, boot with pci=disable_acs_redir=", port),
         {},
         {{state->address}}});
  }
  if (unknown.empty()) return;
  findings.push_back(
      {"acs-unchecked", Severity::note, "bridge " + unknown.front(),
       cat("ACS could not be checked without root, on ", count_of(unknown.size(), "bridge")),
       "run the check or the capture as root"});
}

void flat_tree(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  const auto is_unplaced = [&](const Gpu& gpu) {
    const PciDevice& pci = machine.pci[gpu.pci];
    const PciHealth* const state = health_of(input, pci.address);
    const bool placed = pci.markup.line != 0 || state == nullptr ? cpu_of(machine, gpu).numa >= 0
                                                                 : state->has_numa_node;
    return !pci.parent.pci && !placed;
  };
  const bool has_choices = physical_gpus(machine).size() > 1;
  if (!has_choices || !std::ranges::all_of(machine.gpus, is_unplaced)) return;
  findings.push_back({"flat-tree", Severity::warning, name_of(machine, machine.gpus.front()),
                      "the PCI tree is flat and the GPUs have no NUMA node, as in a virtual "
                      "machine; every NIC looks equally far, and GPUDirect is refused",
                      "on the host, run `xtopo export skeleton`, and set NCCL_TOPO_FILE to the "
                      "result in the guest"});
}

}  // namespace xtopo
