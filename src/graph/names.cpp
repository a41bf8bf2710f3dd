#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "topo/device_name.hpp"
#include "xtopo/graph.hpp"

namespace xtopo {
namespace {

std::string_view protocol_name(Link::Protocol protocol) {
  constexpr std::array kNames = {"XGMI", "NVLink", "UALoE"};
  return kNames.at(static_cast<std::size_t>(protocol));
}

}  // namespace

std::string node_name(const Machine& machine, const Graph& graph, NodeId node) {
  const Node& at = graph.nodes[node];
  const std::string host = host_suffix(machine, at.place);
  const std::string place =
      (at.place.pci ? cat(' ', machine.pci[*at.place.pci].address) : "") + host;
  const int numa = machine.cpus[at.place.cpu].numa;
  switch (at.kind) {
    case Node::Kind::cpu:
      return (numa < 0 ? "an unknown NUMA node" : cat("NUMA node ", numa)) + host;
    case Node::Kind::pci_switch: return "switch" + place;
    case Node::Kind::gpu: return "GPU" + place;
    case Node::Kind::adapter: return "adapter" + place;
    case Node::Kind::port: return name_of(machine, machine.nics[at.nic.value()]);
    case Node::Kind::fabric: return "the GPU fabric";
  }
  return {};
}

std::string wire_name(const Link& link) {
  switch (link.kind) {
    case Link::Kind::pcie: return cat("PCIe x", link.width);
    case Link::Kind::xgmi:
      return cat(protocol_name(link.protocol),
                 link.protocol == Link::Protocol::ualoe ? "" : cat(" x", link.width));
    case Link::Kind::c2c: return cat("C2C x", link.width);
    case Link::Kind::socket: return "CPU link";
    case Link::Kind::network: return "network port";
    case Link::Kind::internal: return "internal";
    case Link::Kind::inner_fabric: return "inner fabric";
    case Link::Kind::staging: return "staging through host memory";
  }
  return {};
}

std::string_view class_name(const Graph& graph, PathClass path_class) {
  if (path_class != PathClass::xgmi) return to_string(path_class);
  const auto link = std::ranges::find(graph.links, Link::Kind::xgmi, &Link::kind);
  return protocol_name(link == graph.links.end() ? Link::Protocol::xgmi : link->protocol);
}

}  // namespace xtopo
