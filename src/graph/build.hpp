#pragma once

#include "xtopo/graph.hpp"

namespace xtopo {

Graph build_graph(const Machine& machine);

/// The link outside the tree from one node to another.
std::optional<LinkId> link_across(const Graph& graph, NodeId from, NodeId to);

}  // namespace xtopo
