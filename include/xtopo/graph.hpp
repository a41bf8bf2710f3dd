// Every wire of a machine, once, with its capacity.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "xtopo/endpoint.hpp"
#include "xtopo/machine.hpp"
#include "xtopo/path_class.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

enum class NodeId : std::uint32_t {};
enum class LinkId : std::uint32_t {};

template <typename T>
using ByNode = IndexedVector<NodeId, T>;
template <typename T>
using ByLink = IndexedVector<LinkId, T>;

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
  std::optional<NicIndex> nic = {};
  std::optional<LinkId> up = {};    ///< To its parent in the tree.
  std::optional<LinkId> down = {};  ///< From its parent.
  std::vector<LinkId> across = {};  ///< Links that leave it outside the tree, by target.
  // A GPU's own limits, each as a link from the GPU to itself.
  LinkId inner_fabric{};
  LinkId staging_out{};
  LinkId staging_in{};
};

/// One direction of a wire, or another resource that hops share.
struct Link {
  enum class Kind : std::uint8_t {
    pcie,
    xgmi,  ///< XGMI, NVLink or UALoE.
    c2c,
    socket,   ///< Between NUMA nodes.
    network,  ///< From an adapter to its port, at the port's line rate.
    internal,
    inner_fabric,  ///< All hops between the partitions of one GPU share it.
    staging,       ///< Copying between a GPU and host memory.
  };
  enum class Protocol : std::uint8_t { xgmi, nvlink, ualoe };

  Kind kind = Kind::pcie;
  Protocol protocol = Protocol::xgmi;  ///< If `kind` is xgmi.
  NodeId from{};
  NodeId to{};
  Bandwidth capacity = {};
  int width = 1;              ///< PCIe lanes, or XGMI links.
  bool assumed = false;       ///< The capacity rests on a default.
  bool acs_redirect = false;  ///< The switch port on it does not let peer traffic turn around.
};

struct Graph {
  ByNode<Node> nodes;
  ByLink<Link> links;
  ByCpu<NodeId> cpu_nodes;
  ByGpu<NodeId> gpu_nodes;  ///< The partitions of a GPU share one.
  ByNic<NodeId> nic_nodes;  ///< The virtual functions of a port share one.
  ByNic<Endpoint> endpoints;
  Findings findings;  ///< Link entries that make no sense.
};

/// "GPU 0000:0c:00.0", "NUMA node 1".
std::string node_name(const Machine& machine, const Graph& graph, NodeId node);
/// "PCIe x16", "XGMI x4".
std::string wire_name(const Link& link);
/// The name of a class for people. XGMI is "NVLink" or "UALoE" if that is what the machine has.
std::string_view class_name(const Graph& graph, PathClass path_class);

}  // namespace xtopo
#pragma GCC visibility pop
