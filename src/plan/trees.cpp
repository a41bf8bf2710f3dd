#include "plan/trees.hpp"

#include <algorithm>
#include <bit>

#include "plan/rating.hpp"

namespace xtopo {
namespace {

/// A host's lowest set bit is its height. The root, 0, has one child.
TreeHosts binary_tree(int hosts, int host) {
  TreeHosts place;
  if (host == 0) {
    if (hosts > 1)
      place.children = {static_cast<int>(std::bit_floor(static_cast<unsigned>(hosts - 1)))};
    return place;
  }
  const int bit = host & -host;
  const int above = (host - bit) | 2 * bit;
  place.parent = above < hosts ? above : host - bit;
  if (bit > 1) place.children = {host - bit / 2};
  int step = bit / 2;
  while (step > 0 && host + step >= hosts) step /= 2;
  if (step > 0) place.children.push_back(host + step);
  return place;
}

/// The hops that the busiest host's NIC serves, averaged over the two trees.
double busiest_share(int hosts) {
  std::size_t most = 0;
  for (int host = 0; host < hosts && most < 4; ++host) {
    std::size_t hops = 0;
    for (const int tree : {0, 1}) {
      const TreeHosts place = double_binary_tree(hosts, host, tree);
      hops += place.children.size() + (place.parent ? 1 : 0);
    }
    most = std::max(most, hops);
  }
  return static_cast<double>(most) / 2;
}

}  // namespace

TreeHosts double_binary_tree(int hosts, int host, int tree) {
  if (tree == 0) return binary_tree(hosts, host);
  const bool mirror = hosts % 2 == 0;
  TreeHosts place = binary_tree(hosts, mirror ? hosts - 1 - host : (host + hosts - 1) % hosts);
  const auto back = [&](int other) { return mirror ? hosts - 1 - other : (other + 1) % hosts; };
  if (place.parent) place.parent = back(*place.parent);
  std::ranges::transform(place.children, place.children.begin(), back);
  return place;
}

std::vector<Channel> make_trees(const Paths& paths, std::span<const Channel> rings) {
  const std::vector<NodeId>& nodes = paths.graph().gpu_nodes;
  std::vector<Channel> trees(rings.begin(), rings.end());
  for (std::size_t channel = 0; channel < trees.size(); ++channel) {
    Channel& tree = trees[channel];
    tree.exit = tree.entry;
    if (tree.entry) continue;

    // A cycle is opened at its narrowest hop. Among equals, each channel starts looking elsewhere,
    // which spreads the roots.
    const std::size_t size = tree.gpus.size();
    std::size_t root = 0;
    std::optional<Bandwidth> narrowest;
    for (std::size_t step = 0; step < size; ++step) {
      const std::size_t to = (channel * size / trees.size() + step) % size;
      const std::size_t from = tree.gpus[(to + size - 1) % size];
      if (nodes[from] == nodes[tree.gpus[to]]) continue;
      const Bandwidth width = paths.gpu_to_gpu(from, tree.gpus[to]).bandwidth;
      if (narrowest && width >= *narrowest) continue;
      narrowest = width;
      root = to;
    }
    std::ranges::rotate(tree.gpus, tree.gpus.begin() + root);
  }
  return trees;
}

Rating rate_trees(const Paths& paths, std::span<const Channel> trees) {
  const double share = busiest_share(paths.job().hosts);
  Tally tally(paths);
  for (const Channel& tree : trees) {
    for (std::size_t i = 1; i < tree.gpus.size(); ++i) {
      tally.add_between(tree.gpus[i - 1], tree.gpus[i]);
      tally.add_between(tree.gpus[i], tree.gpus[i - 1]);
    }
    if (!tree.entry) continue;
    tally.add_entry(*tree.entry, tree.gpus.front(), share);
    tally.add_exit(tree.gpus.front(), *tree.entry, share);
  }
  return tally.rating(trees.size());
}

}  // namespace xtopo
