// Rules about cards that reach each other over PCIe, or should.
#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "graph/policy.hpp"
#include "judge/rules.hpp"
#include "topo/device_name.hpp"

namespace xtopo {
namespace {

bool is_card(const Gpu& gpu) { return gpu.integrated != true; }

/// Whether every ring must make a P2P hop over PCIe: two cards have no other link between them.
bool needs_pcie_p2p(const Paths& paths) {
  const ByGpu<Gpu>& gpus = paths.machine().gpus;
  const std::optional<GpuIndex> first = gpus.find_if(is_card);
  return first && gpus.find_if([&](const Gpu& gpu) {
    const GpuIndex other = gpus.index_of(gpu);
    return is_card(gpu) && paths.graph().nodes[paths.graph().gpu_nodes[other]].across.empty() &&
           paths.gpu_to_gpu(*first, other).path_class >= PathClass::pix &&
           paths.p2p(*first, other).allowed;
  });
}

/// `gpu` is one of `machine`.
PciHealth state_of(const CheckInput& input, const Machine& machine, const Gpu& gpu) {
  const PciHealth* const state = health_of(input, address_of(machine, gpu));
  return state != nullptr ? *state : PciHealth{};
}

/// Cards whose memory lies above the addresses that another card can send.
struct OutOfRange {
  std::vector<PciIndex> cards;
  int dma_bits = 0;
};

/// Only senders for which the IOMMU translates count, or only those for which it does not.
OutOfRange out_of_range(const CheckInput& input, const Machine& machine, bool translated) {
  OutOfRange found;
  found.cards = gpus_where(machine, [&](const Gpu& gpu) {
    const std::optional<MemoryWindow> window = state_of(input, machine, gpu).window;
    return window && is_card(gpu) && std::ranges::any_of(machine.gpus, [&](const Gpu& sender) {
             const PciHealth state = state_of(input, machine, sender);
             const bool in_one_hive =
                 sender.driver.hive_id && sender.driver.hive_id == gpu.driver.hive_id;
             if (sender.pci == gpu.pci || !is_card(sender) || in_one_hive || !state.window ||
                 state.iommu_translates != translated ||
                 std::cmp_less_equal(std::bit_width(window->last_address), state.window->dma_bits))
               return false;
             found.dma_bits = state.window->dma_bits;
             return true;
           });
  });
  return found;
}

std::string range_text(const Machine& machine, const OutOfRange& range) {
  return cat("the BAR of ", describe_devices(machine, range.cards), " lies beyond the ",
             range.dma_bits, " bits of address that the other cards can send");
}

std::string_view advice_without_a_cause(const Machine& machine, PathClass farthest) {
  if (machine.guest) return "have the hypervisor give these GPUs P2P, or run on the host";
  if (farthest <= PathClass::pxb)
    return "look in the kernel log for \"ACS redirect is set\", and turn that off in the switch";
  return "look in the kernel log for \"not supported by the chipset\"; if it is there, put the "
         "cards under one PCIe switch";
}

/// Whether the driver lists some pair of cards as peers, and so has its support for P2P.
bool has_any_pcie_peers(const Machine& machine) {
  return std::ranges::any_of(machine.gpus, [&](const Gpu& a) {
    return std::ranges::any_of(machine.gpus, [&](const Gpu& b) {
      return a.pci != b.pci && !are_kept_apart(a, b) && a.links.empty();
    });
  });
}

/// Adds every cause that the system shows, since each must be mended.
void explain_denial(const CheckInput& input, Finding& finding) {
  const Machine& machine = input.paths.machine();
  std::vector<std::string> fixes;
  const auto add = [&](const std::string& cause, const char* fix) {
    finding.message += (fixes.empty() ? ", because " : ", and because ") + cause;
    fixes.emplace_back(fix);
  };
  if (input.health.driver_lacks_p2p && !has_any_pcie_peers(input.host.before_override()))
    add("the kernel was built without CONFIG_HSA_AMD_P2P",
        "use a kernel that has CONFIG_PCI_P2PDMA, CONFIG_DMABUF_MOVE_NOTIFY and "
        "CONFIG_HSA_AMD_P2P");
  if (input.health.driver_disables_p2p)
    add("amdgpu was loaded with pcie_p2p=0", "remove that option, and load the driver again");
  const std::vector<PciIndex> small = gpus_where(machine, [&](const Gpu& gpu) {
    return is_card(gpu) && state_of(input, machine, gpu).window.value_or(MemoryWindow{}).is_small;
  });
  if (!small.empty())
    add(cat("the BAR of ", describe_devices(machine, small), " is smaller than its memory"),
        "turn on Resizable BAR and Above 4G Decoding in the firmware");
  if (const OutOfRange range = out_of_range(input, machine, false); !range.cards.empty())
    add(range_text(machine, range),
        "lower the firmware's MMIO High Base, or on Linux 6.12 and later, let the IOMMU translate");
  if (const OutOfRange range = out_of_range(input, machine, true);
      fixes.empty() && !range.cards.empty())
    add(range_text(machine, range) + ", which a driver before Linux 6.12 never allows",
        "lower the firmware's MMIO High Base, or use Linux 6.12 or later");
  if (!fixes.empty()) finding.fix = join(fixes, "; ");
}

}  // namespace

void no_peer_access(const CheckInput& input, Suspects& suspects) {
  const Machine& machine = input.paths.machine();
  const std::vector<Partitions> all =
      filtered(physical_gpus(machine), [&](const Partitions& partitions) {
        const Gpu& gpu = machine.gpus[partitions.front()];
        return is_card(gpu) && gpu.peer_groups;
      });
  std::set<PciIndex> denied;
  std::vector<std::string> pairs;
  PathClass farthest = PathClass::loc;
  for (const Partitions& a : all) {
    for (const Partitions& b : std::span(all).subspan(&a - all.data() + 1)) {
      const Gpu& one = machine.gpus[a.front()];
      const Gpu& other = machine.gpus[b.front()];
      const PathClass between = Policy(input.paths).p2p(a.front(), b.front()).wired.path_class;
      if (!are_kept_apart(one, other) || between < PathClass::pix || between > PathClass::sys)
        continue;
      denied.insert({one.pci, other.pci});
      pairs.push_back(cat(device_name(machine, a.front()), '-', device_name(machine, b.front())));
      farthest = std::max(farthest, between);
    }
  }
  if (denied.empty()) return;
  const std::vector<PciIndex> cards(denied.begin(), denied.end());
  Finding finding{"no-peer-access", Severity::note, describe_device(machine, cards.front()),
                  2 * pairs.size() == cards.size() * (cards.size() - 1)
                      ? "there is no P2P between any two of " + describe_devices(machine, cards)
                      : "there is no P2P for the pairs " + join_some(pairs, 8),
                  advice_without_a_cause(machine, farthest)};
  explain_denial(input, finding);
  finding.add_detail(
      "The driver denies them peer access, so their traffic goes through host memory");
  suspects.push_back({blame(machine, cards, std::move(finding)), [](TrialHost& trial) {
                        for (Gpu& gpu : trial.machine.gpus) {
                          if (is_card(gpu)) gpu.peer_groups.reset();
                        }
                      }});
}

void iommu_translation(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  const std::vector<PciIndex> gpus = gpus_where(
      machine, [&](const Gpu& gpu) { return state_of(input, machine, gpu).iommu_translates; });
  if (gpus.empty()) return;
  Finding finding{
      "iommu-translates", Severity::note, "/proc/cmdline",
      "the IOMMU translates the addresses of " + describe_devices(machine, gpus),
      input.health.boots_with_passthrough
          ? "iommu=pt is set and has had no effect; look for the cause in the kernel log"
          : "unless the host needs the isolation, boot with iommu=pt"};
  // The setting is for the whole host, so the GPUs that this job does not use count too.
  const Machine& system = input.host.before_override();
  if (const OutOfRange range = out_of_range(input, system, true); !range.cards.empty()) {
    finding.message += ". Peer access needs that, because " + range_text(system, range);
    finding.fix = "keep the IOMMU as it is, unless you first lower the firmware's MMIO High Base";
  } else if (needs_pcie_p2p(input.paths)) {
    finding.severity = Severity::warning;
    finding.message += ", which is known to hang P2P over PCIe";
  } else {
    finding.message += ", which RCCL warns may hang a job";
  }
  findings.push_back(blame(machine, gpus, std::move(finding)));
}

void mixed_architectures(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  std::map<std::string, std::vector<PciIndex>> by_architecture;
  for (const Partitions& partitions : physical_gpus(machine)) {
    const Gpu& gpu = machine.gpus[partitions.front()];
    if (gpu.arch && gpu.arch != kUnknown) by_architecture[*gpu.arch].push_back(gpu.pci);
  }
  if (by_architecture.size() < 2) return;
  const auto group_text = [&](const auto& group) {
    return cat(group.first, " on ", describe_devices(machine, group.second));
  };
  findings.push_back(
      {"mixed-architectures", Severity::note, "GPUs",
       cat("the GPUs are of different architectures: ",
           join(transformed(by_architecture, group_text), "; "),
           ". Some releases of RCCL cannot launch their kernels on such a mix"),
       "if a job fails at its first collective, give it the GPUs of one architecture with "
       "HIP_VISIBLE_DEVICES. An integrated GPU beside cards is seldom meant to be in a job"});
}

}  // namespace xtopo
