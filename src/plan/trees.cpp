#include "plan/trees.hpp"

#include <algorithm>

#include "graph/policy.hpp"
#include "network/host_trees.hpp"

namespace xtopo {
namespace {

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

std::vector<Channel> make_trees(const Paths& paths, std::span<const Channel> rings) {
  const ByGpu<NodeId>& nodes = paths.graph().gpu_nodes;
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
      const GpuIndex from = tree.gpus[(to + size - 1) % size];
      if (nodes[from] == nodes[tree.gpus[to]]) continue;
      const std::optional<LinkId> link = Policy(paths).direct_link(from, tree.gpus[to]);
      const Bandwidth width = link ? paths.graph().links[*link].capacity
                                   : paths.gpu_to_gpu(from, tree.gpus[to]).bandwidth;
      if (narrowest && width >= *narrowest) continue;
      narrowest = width;
      root = to;
    }
    std::ranges::rotate(tree.gpus, tree.gpus.begin() + root);
  }
  return trees;
}

void add_tree_hops(const Channel& tree, int hosts, std::vector<Hop>& hops) {
  for (std::size_t i = 1; i < tree.gpus.size(); ++i) {
    hops.push_back({tree.gpus[i - 1], tree.gpus[i]});
    hops.push_back({tree.gpus[i], tree.gpus[i - 1]});
  }
  if (!tree.entry) return;
  const double share = busiest_share(hosts);
  hops.push_back({*tree.entry, tree.gpus.front(), share});
  hops.push_back({tree.gpus.front(), *tree.entry, share});
}

std::vector<Hop> tree_hops(const Plan& plan) {
  std::vector<Hop> hops;
  for (const Channel& tree : plan.trees) add_tree_hops(tree, plan.hosts, hops);
  return hops;
}

Rating rate_trees(const Paths& paths, std::span<const Channel> trees) {
  std::vector<Hop> hops;
  hops.reserve(2 * trees.size() * paths.machine().gpus.size());
  for (const Channel& tree : trees) add_tree_hops(tree, paths.job().hosts, hops);
  return Load(paths, hops).rating(trees.size());
}

}  // namespace xtopo
