// Opening whatever the user named: this machine, a topology file, a directory or an archive.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "xtopo/discover.hpp"
#include "xtopo/graph_file.hpp"

namespace xtopo::cli {

/// The options that every subcommand takes.
struct Options {
  std::optional<std::string> input;
  std::optional<std::string> gpus;
  bool no_hip = false;
  bool json = false;
  std::optional<std::string> output;
};

struct Input {
  std::string name;
  Settings settings;
  Machine machine;
  std::shared_ptr<const FileSource> files;  ///< Null for a topology file.
  std::optional<std::string> hwloc_root;    ///< Where hwloc may look; "" for this machine.
};

Input open_input(const Options& options);

/// hwloc's description of the input's CPUs, if it has any. Never that of the machine replaying it.
std::optional<std::string> hwloc_view(const Input& input);

/// The file that was named, or else NCCL_GRAPH_FILE, if there is either.
std::optional<GraphFile> open_graph_file(const Input& input,
                                         const std::optional<std::string>& named);

/// Reads "0,2,4-7".
std::vector<Dev> parse_devs(const std::string& list);

}  // namespace xtopo::cli
