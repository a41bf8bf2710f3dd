// Every wire of a machine, once, with its capacity.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "xtopo/machine.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

using NodeId = std::uint32_t;  ///< An index in Graph::nodes.
using LinkId = std::uint32_t;  ///< An index in Graph::links.

struct Node {
  enum class Kind : std::uint8_t {
    cpu,
    pci_switch,
    gpu,      ///< A physical GPU, with all its partitions.
    adapter,  ///< All the functions of one network card.
    port,
    fabric,  ///< A UALoE pod, or a host's GPU switches.
  };
  Kind kind = Kind::cpu;
  /// The device it stands for. A port is `Machine::nics[*nic]`; a fabric is at its first member.
  Place place;
  std::optional<std::size_t> nic = {};
  std::optional<LinkId> up = {};    ///< To its parent in the tree.
  std::optional<LinkId> down = {};  ///< From its parent.
  std::vector<LinkId> across = {};  ///< Links that leave it outside the tree, by target.
};

/// One direction of a wire.
struct Link {
  enum class Kind : std::uint8_t {
    pcie,
    xgmi,  ///< XGMI, NVLink or UALoE.
    c2c,
    socket,   ///< Between NUMA nodes.
    network,  ///< From an adapter to its port, at the port's line rate.
    internal,
  };
  Kind kind = Kind::pcie;
  NodeId from = 0;
  NodeId to = 0;
  Bandwidth capacity = {};
  int width = 1;         ///< PCIe lanes, or XGMI links.
  bool assumed = false;  ///< The capacity rests on a default.
};

struct Graph {
  std::vector<Node> nodes;  ///< Node i is `Machine::cpus[i]`, for every CPU.
  std::vector<Link> links;
  std::vector<NodeId> gpu_nodes;  ///< For each of `Machine::gpus`.
  std::vector<NodeId> nic_nodes;  ///< The port of each of `Machine::nics`.
  Findings findings;              ///< Link entries that make no sense.
};

Graph build_graph(const Machine& machine);

/// The link outside the tree from one node to another.
std::optional<LinkId> link_across(const Graph& graph, NodeId from, NodeId to);

/// "GPU 0000:0c:00.0", "NUMA node 1".
std::string node_name(const Machine& machine, const Graph& graph, NodeId node);
/// "PCIe x16", "XGMI x4".
std::string wire_name(const Link& link);

}  // namespace xtopo
#pragma GCC visibility pop
