// The contents common to Slurm's topology.conf and topology.yaml, and their conversion to a
// Network.
#pragma once

#include <string>
#include <vector>

#include "network/network.hpp"

namespace xtopo {

struct SlurmTopology {
  /// A switch, a block or a ring.
  struct Entry {
    std::string where;  ///< "file:line"
    std::string name;
    std::string nodes = {};     ///< A hostlist.
    std::string children = {};  ///< A hostlist of switches.
    Network::Shape shape = Network::Shape::switches;
  };

  std::vector<Entry> entries;
  /// In nodes. The smallest size is one block, and each larger size is a run of consecutive blocks.
  std::vector<std::size_t> block_sizes;

  /// Throws Error if the entry has no name, or would exceed kMaxSwitches.
  void add(Entry entry);
};

/// Throws Error for a name that is repeated or not defined, a cycle of switches, or no hosts.
Network to_network(const SlurmTopology& topology, const std::string& file);

}  // namespace xtopo
