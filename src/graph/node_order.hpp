// Orders of a graph's nodes. Each function gives a key to sort by.
#pragma once

#include <cstdint>

#include "xtopo/graph.hpp"

namespace xtopo {

/// Depth first through the PCI tree, so that devices under one switch are neighbours.
ByNode<std::uint64_t> tree_order(const Graph& graph);

/// An order that depends on the wiring and not on addresses, by colour refinement. Nodes that it
/// cannot tell apart are nearly always interchangeable, so one is singled out and it goes on.
ByNode<std::uint64_t> wiring_order(const Graph& graph);

}  // namespace xtopo
