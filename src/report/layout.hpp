// Where each box of a drawing goes. Graphviz's own layouts tangle a mesh, so the GPUs stand on a
// circle with their links as its chords, and the PCIe trees grow outwards to the left and right.
#pragma once

#include <vector>

#include "xtopo/graph.hpp"

namespace xtopo {

/// Sizes and positions are in inches.
inline constexpr double kBoxWidth = 1.75;

struct Box {
  NodeId node{};
  double x = 0;
  double y = 0;
  bool on_left = true;
  std::optional<NodeId> parent = {};
  /// From here up to the parent. There are several if switches with one child lie between.
  std::vector<LinkId> uplinks = {};
};

/// A box for each NUMA node, GPU, port, fabric, and switch or adapter where the tree forks.
std::vector<Box> lay_out(const Graph& graph);

}  // namespace xtopo
