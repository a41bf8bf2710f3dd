#include "graph/policy.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "graph/build.hpp"
#include "graph/figures.hpp"
#include "graph/route.hpp"
#include "topo/architecture.hpp"

namespace xtopo {
namespace {

/// The distance between the packed PCI ids of a GPU and a NIC. Empty if either has no packed id.
std::optional<std::uint64_t> id_distance(const Machine& machine, const Gpu& gpu, const Nic& nic) {
  const PciAddress from = address_of(machine, gpu);
  const std::optional<PciAddress> to = address_of(machine, nic);
  if (!to || std::max(from.domain, to->domain) > 0xffff) return {};
  const std::uint64_t a = packed_id(from, {});
  const std::uint64_t b = packed_id(*to, {});
  return std::max(a, b) - std::min(a, b);
}

bool share_rome_quadrant(const Paths& paths, const Gpu& gpu, const Nic& nic) {
  const Machine& machine = paths.machine();
  if (!nic.parent.pci || !is_rome_class(cpu_of(machine, gpu))) return false;
  const PciDevice& a = machine.pci[gpu.pci];
  const PciDevice& b = machine.pci[*nic.parent.pci];
  const bool behind_bridge = paths.settings().rccl.quadrant_behind_bridge;
  if (behind_bridge && !a.parent.pci) return false;
  const Place above = behind_bridge ? machine.pci[*a.parent.pci].parent : a.parent;
  return !above.pci && above == b.parent && a.address.bus >> 4 == b.address.bus >> 4;
}

std::string against_limit(const Graph& graph, PathClass distance, PathClass limit,
                          std::string_view origin) {
  return cat(class_name(graph, distance), distance <= limit ? " is within" : " is beyond",
             " the limit of ", to_string(limit), origin);
}

}  // namespace

P2pDecision Policy::p2p(GpuIndex from, GpuIndex to) const {
  using enum P2pDecision::Cause;
  const Machine& machine = paths_.machine();
  const Settings& settings = paths_.settings();
  const Graph& graph = paths_.graph();
  const NodeId a = graph.gpu_nodes[from];
  const NodeId b = graph.gpu_nodes[to];

  P2pDecision decision;
  if (from == to || (a == b && !settings.topo_split_mlopart)) {
    return {.cause = same_gpu, .allowed = true, .wired = {PathClass::loc, kLocalBandwidth}};
  }
  decision.wired = a == b
                       ? Path{PathClass::xgmi, kSiblingBandwidth}
                       : route_between_gpus(
                             graph, a, b, settings.rccl.relays_over_xgmi && !settings.nvb_disable);
  if (decision.wired.path_class == PathClass::dis) decision.wired = route_through_host(graph, a, b);

  const bool obeys = !cpu_overrides_p2p_settings(from);
  if (decision.wired.path_class == PathClass::dis) {
    decision.cause = unreachable;
  } else if (obeys && settings.p2p_disable) {
    decision.cause = disabled;
  } else {
    if (is_slow_for_p2p(cpu_of(machine, machine.gpus[from]))) decision.limit = PathClass::pxb;
    if (obeys) decision.limit = settings.p2p_level.value_or(decision.limit);
    decision.allowed = decision.wired.path_class <= decision.limit;
  }
  return decision;
}

bool Policy::cpu_overrides_p2p_settings(GpuIndex gpu) const {
  const Settings& settings = paths_.settings();
  // With no release given, the caller may be another library, whose users expect to be obeyed.
  return (settings.p2p_disable || settings.p2p_level) && settings.rccl.version != 0 &&
         settings.rccl.cpu_overrides_p2p_level &&
         is_slow_for_p2p(cpu_of(paths_.machine(), paths_.machine().gpus[gpu]));
}

std::optional<LinkId> Policy::direct_link(GpuIndex from, GpuIndex to) const {
  const Graph& graph = paths_.graph();
  const Settings& settings = paths_.settings();
  if (settings.p2p_disable || settings.p2p_level == PathClass::loc ||
      is_on_fabric(graph, graph.gpu_nodes[from]))
    return {};
  return link_across(graph, graph.gpu_nodes[from], graph.gpu_nodes[to]);
}

GdrDecision Policy::gdr(GpuIndex gpu, NicIndex nic, Direction direction) const {
  using enum GdrDecision::Cause;
  const Graph& graph = paths_.graph();
  const Gpu& device = paths_.machine().gpus[gpu];
  const Nic& port = paths_.machine().nics[nic];

  if (!dev_for(port, device.rank)) return {.cause = unreachable};

  GdrDecision decision;
  decision.wired = direction == Direction::send
                       ? route_through_host(graph, graph.gpu_nodes[gpu], graph.nic_nodes[nic])
                       : route_through_host(graph, graph.nic_nodes[nic], graph.gpu_nodes[gpu]);
  relabel(decision, device, port);
  if (decision.wired.path_class == PathClass::dis) {
    decision.cause = unreachable;
  } else if (!device.gdr.value_or(device.gdr_assumed == true)) {
    decision.cause = gpu_lacks_it;
  } else if (!port.gdr.value_or(device.gdr_assumed == true)) {
    decision.cause = nic_lacks_it;
  } else if (device.partition > 0 && !paths_.settings().net_gdr_mlopart) {
    decision.cause = partition;
  } else {
    set_limit(decision, device, port);
    decision.allowed = decision.wired.path_class <= decision.limit;
  }
  return decision;
}

void Policy::relabel(GdrDecision& decision, const Gpu& gpu, const Nic& nic) const {
  const Machine& machine = paths_.machine();
  PathClass& path_class = decision.wired.path_class;
  const std::optional<PciAddress> address = address_of(machine, nic);
  if (path_class == PathClass::phb && architecture_of(gpu).own_domain_is_pxb && address &&
      address->domain == address_of(machine, gpu).domain) {
    decision.relabel_rule = "gfx1250 counts a NIC in its own PCI domain as PXB";
  } else if (paths_.hyper_v_distance_ && path_class > PathClass::pxb &&
             path_class <= PathClass::sys &&
             id_distance(machine, gpu, nic) == paths_.hyper_v_distance_) {
    decision.relabel_rule = "Hyper-V hides the switch, so the NIC paired by address counts as PXB";
  } else {
    return;
  }
  path_class = PathClass::pxb;
}

void Policy::set_limit(GdrDecision& decision, const Gpu& gpu, const Nic& nic) const {
  const Settings& settings = paths_.settings();
  if (settings.net_gdr_level) {
    decision.limit = *settings.net_gdr_level;
  } else if (gpu.integrated == true) {
    decision.limit = PathClass::phb;
    decision.limit_rule = "the GPU is integrated";
  } else if (share_rome_quadrant(paths_, gpu, nic)) {
    decision.limit = PathClass::phb;
    decision.limit_rule = "both sit on one quadrant of an EPYC CPU";
  } else if (gpu.c2c && settings.net_gdr_c2c) {
    decision.limit = PathClass::p2c;
  }
}

std::optional<std::uint64_t> Policy::hyper_v_distance() const {
  const Machine& machine = paths_.machine();
  if (!machine.hyper_v || machine.gpus.empty()) return {};
  const Gpu& first = machine.gpus.front();
  // RCCL skips this rule for most single-host jobs, which use no NIC. xtopo ignores the host count,
  // so that every command reports the same NIC for a GPU.
  if (cpu_of(machine, first).vendor != "GenuineIntel" || !architecture_of(first).hyper_v_pairing)
    return {};
  for (const std::uint64_t distance : {0x100000, 0x1000, 0xff00000}) {
    const auto has_nic = [&](const Gpu& gpu) {
      return std::ranges::any_of(
          machine.nics, [&](const Nic& nic) { return id_distance(machine, gpu, nic) == distance; });
    };
    if (std::ranges::all_of(machine.gpus, has_nic)) return distance;
  }
  return {};
}

Decision Paths::p2p(GpuIndex from, GpuIndex to) const {
  using enum P2pDecision::Cause;
  const P2pDecision decision = Policy(*this).p2p(from, to);
  switch (decision.cause) {
    case same_gpu: return {true, "it is the same GPU"};
    case unreachable:
      return {false, "no link joins the two GPUs; they can communicate only over the network"};
    case disabled: return {false, "disabled by " + cite(settings_, "NCCL_P2P_DISABLE")};
    case distance: break;
  }
  std::string origin;
  if (Policy(*this).cpu_overrides_p2p_settings(from)) {
    origin = ", which this release of RCCL keeps on Intel, ARM and Zhaoxin CPUs whatever is set";
  } else if (settings_.p2p_level) {
    origin = ", set by " + cite(settings_, "NCCL_P2P_LEVEL");
  } else if (decision.limit != PathClass::sys) {
    origin = ", the default on Intel, ARM and Zhaoxin CPUs";
  }
  return {decision.allowed,
          against_limit(graph_, decision.wired.path_class, decision.limit, origin)};
}

Decision Paths::gdr(GpuIndex gpu, NicIndex nic, Direction direction) const {
  using enum GdrDecision::Cause;
  const GdrDecision decision = Policy(*this).gdr(gpu, nic, direction);
  switch (decision.cause) {
    case unreachable: return {false, "the NIC is on another host, or not in this rank's list"};
    case gpu_lacks_it:
      return {false, machine_.discovered ? "the kernel offers the GPU neither peer memory nor "
                                           "DMA-BUF, or an override says gdr=\"0\""
                                         : "the file does not give the GPU gdr=\"1\""};
    case nic_lacks_it: return {false, "the NIC does not support it"};
    case partition:
      return {false, "disabled for partitions by " + cite(settings_, "NCCL_NET_GDR_MLOPART")};
    case distance: break;
  }
  if (decision.allowed && direction == Direction::send && !settings_.net_gdr_read) {
    return {false, "disabled for sends by " + cite(settings_, "NCCL_NET_GDR_READ")};
  }
  std::string origin;
  if (settings_.net_gdr_level) origin = ", set by " + cite(settings_, "NCCL_NET_GDR_LEVEL");
  if (!decision.limit_rule.empty()) origin = cat(", raised because ", decision.limit_rule);
  if (decision.allowed && !machine_.gpus[gpu].gdr)
    origin += "; kernel support is unknown, and assumed";
  if (!decision.relabel_rule.empty()) origin += cat("; ", decision.relabel_rule);
  return {decision.allowed,
          against_limit(graph_, decision.wired.path_class, decision.limit, origin)};
}

}  // namespace xtopo
