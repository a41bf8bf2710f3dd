// The reader of each format of network file, and the steps that the readers share.
#pragma once

#include "network/network.hpp"

namespace xtopo {

/// Each reader takes decoded text.
Network read_slurm_conf(std::string_view text, const std::string& file);
Network read_slurm_yaml(std::string_view text, const std::string& file);
Network read_ibnetdiscover(std::string_view text, const std::string& file);

/// A scan does not say which switches are leaves, so this infers them. It sets each switch's level
/// to its distance from the nearest leaf, and returns the number of levels.
std::size_t assign_levels(Network& network);

/// The contents common to Slurm's topology.conf and topology.yaml.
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
