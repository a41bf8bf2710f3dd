#include "plan/usable_nics.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "graph/route.hpp"

namespace xtopo {
namespace {

/// What tells one NIC product on one kind of network from another. Logs and some files have no PCI
/// ids, and there the driver's name and the PCIe link stand in for them.
std::string model_of(const Machine& machine, NicIndex index) {
  const Nic& nic = machine.nics[index];
  const PciDevice adapter = nic.parent.pci ? machine.pci[*nic.parent.pci] : PciDevice{};
  const std::string network = nic.link_layer ? cat(*nic.link_layer, ' ') : "";
  return adapter.device.value_or(0) != 0
             ? cat(network, adapter.vendor.value_or(0), ':', adapter.device.value())
             : cat(network, name_pattern(nic.name.value_or("")), adapter.gt_per_s.value_or(0), 'x',
                   adapter.width.value_or(0));
}

/// Whether a faster port has the same value of `shared`, which is the adapter or the GUID.
bool has_faster_port(const Machine& machine, NicIndex nic, auto Nic::* shared) {
  const Nic& port = machine.nics[nic];
  return std::ranges::any_of(machine.nics, [&](const Nic& other) {
    return other.*shared == port.*shared && other.mbit_per_s > port.mbit_per_s;
  });
}

class NicFilter {
 public:
  explicit NicFilter(const Paths& paths)
      : paths_(paths), graph_(paths.graph()), usable_(graph_.nic_nodes.size()) {
    for (const Partitions& partitions : physical_gpus(paths.machine()))
      gpus_.push_back(graph_.gpu_nodes[partitions.front()]);
  }

  std::vector<NicIndex> select() && {
    mark_near();
    const ByNic<bool> near = usable_;
    if (std::ranges::count(near, false) > 0) {
      for (const NodeId gpu : gpus_) mark_faster(gpu, near);
    }
    return filtered(usable_.indices(), [&](NicIndex nic) {
      return usable_[nic] && !duplicates_port(nic) && !is_dropped_by_rccl(paths_, nic);
    });
  }

 private:
  [[nodiscard]] Bandwidth port_rate(NicIndex nic) const {
    return graph_.links[graph_.nodes[graph_.nic_nodes[nic]].up.value()].capacity;
  }
  [[nodiscard]] CpuIndex cpu_above(NodeId node) const { return graph_.nodes[node].place.cpu; }

  /// Whether a NIC is a redundant virtual function: every rank sees its port's first function.
  [[nodiscard]] bool duplicates_port(NicIndex nic) const {
    const Machine& machine = paths_.machine();
    const NicIndex first = graph_.nodes[graph_.nic_nodes[nic]].nic.value();
    return first != nic && std::ranges::all_of(machine.gpus, [&](const Gpu& gpu) {
             return dev_for(machine.nics[first], gpu.rank).has_value();
           });
  }

  /// Marks the NICs within PXB of a GPU: they share a switch, or their switches are linked.
  void mark_near() {
    ByNode<bool> leads_to_gpu(graph_.nodes.size());
    const auto for_switches_above = [&](NodeId node, const auto& visit) {
      while (const std::optional<LinkId> up = graph_.nodes[node].up) {
        node = graph_.links[*up].to;
        if (graph_.nodes[node].kind == Node::Kind::pci_switch) visit(node);
      }
    };
    for (const NodeId gpu : gpus_) {
      for_switches_above(gpu, [&](NodeId above) {
        leads_to_gpu[above] = true;
        for (const LinkId link : graph_.nodes[above].across)
          leads_to_gpu[graph_.links[link].to] = true;
      });
    }
    for (const NicIndex nic : usable_.indices())
      for_switches_above(graph_.nic_nodes[nic],
                         [&](NodeId above) { usable_[nic] = usable_[nic] || leads_to_gpu[above]; });
  }

  void mark_faster(NodeId gpu, const ByNic<bool>& near) {
    Bandwidth to_beat;
    Bandwidth fastest_far;
    for (const NicIndex nic : near.indices()) {
      if (near[nic] && cpu_above(graph_.nic_nodes[nic]) == cpu_above(gpu))
        to_beat = std::max(to_beat, port_rate(nic));
      if (!near[nic]) fastest_far = std::max(fastest_far, port_rate(nic));
    }
    if (fastest_far <= to_beat) return;
    const Machine& machine = paths_.machine();
    ByNic<Path> routes;
    for (const NodeId nic : graph_.nic_nodes)
      routes.push_back(route_through_host(graph_, gpu, nic, Acs::ignore));
    for (const NicIndex best : closest(near.indices(), [&](NicIndex nic) { return routes[nic]; })) {
      if (port_rate(best) <= to_beat) continue;
      usable_[best] = true;
      // If its slower peers were left out, slowing `best` as well would raise the rating. An
      // adapter's slower port is no peer, since it is often on another network.
      for (const NicIndex nic : near.indices()) {
        if (!usable_[nic] && routes[nic].path_class <= routes[best].path_class)
          usable_[nic] = model_of(machine, nic) == model_of(machine, best) &&
                         !has_faster_port(machine, nic, &Nic::parent);
      }
    }
  }

  const Paths& paths_;
  const Graph& graph_;
  std::vector<NodeId> gpus_;
  ByNic<bool> usable_;
};

}  // namespace

bool is_dropped_by_rccl(const Paths& paths, NicIndex nic) {
  return paths.settings().rccl.version != 0 && paths.machine().nics[nic].guid &&
         has_faster_port(paths.machine(), nic, &Nic::guid);
}

std::vector<NicIndex> candidate_nics(const Paths& paths) { return NicFilter(paths).select(); }

std::vector<NicIndex> of_one_link_layer(const Paths& paths, std::vector<NicIndex> nics) {
  const Graph& graph = paths.graph();
  std::map<LinkLayer, double> capacity;
  for (const NicIndex nic : nics) {
    if (const auto layer = graph.endpoints[nic].link_layer)
      capacity[*layer] +=
          graph.links[graph.nodes[graph.nic_nodes[nic]].up.value()].capacity.gb_per_s;
  }
  if (capacity.size() < 2) return nics;
  const LinkLayer best =
      std::ranges::max_element(capacity, {}, [](const auto& entry) { return entry.second; })->first;
  std::erase_if(
      nics, [&](NicIndex nic) { return graph.endpoints[nic].link_layer.value_or(best) != best; });
  return nics;
}

Machine with_only_usable_nics(const Paths& paths) {
  Machine machine = paths.machine();
  machine.nics.clear();
  for (const NicIndex nic : usable_nics(paths)) machine.nics.push_back(paths.machine().nics[nic]);
  return machine;
}

std::vector<NicIndex> usable_nics(const Paths& paths) {
  return of_one_link_layer(paths, candidate_nics(paths));
}

}  // namespace xtopo
