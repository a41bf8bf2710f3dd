// Opening whatever the user named: this machine, a topology file, a directory or an archive.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "capture/capture.hpp"
#include "xtopo/graph_file.hpp"

namespace xtopo::cli {

/// The options that every subcommand takes.
struct Options {
  std::optional<std::string> input;
  std::optional<std::string> topo_file;
  std::optional<std::string> gpus;
  bool no_topo_file = false;
  bool no_hip = false;
  bool json = false;
  std::optional<std::string> output;
};

struct TopologyFile {
  std::string text;
  Machine machine;
};

struct Input {
  std::string name;
  Settings settings;
  Machine system;                   ///< Before any override.
  Machine machine;                  ///< After it.
  std::optional<std::string> text;  ///< If the input is a topology file.
  std::optional<TopologyFile> override_file;

  std::shared_ptr<const FileSource> files;  ///< Null for a topology file.
  std::optional<std::string> hwloc_root;    ///< Where hwloc may look; "" for this machine.
  Context context;                          ///< What came with a capture, and HIP's answers.
};

/// Leaves out the override, and so `machine`.
Input load_system(const Options& options);
/// The text and name of the override that applies, if one does.
std::optional<std::pair<std::string, std::string>> override_text(const Input& input,
                                                                 const Options& options);
/// Reads, and writes nothing.
Input load_input(const Options& options);
/// The same, and then writes NCCL_TOPO_DUMP_FILE.
Input open_input(const Options& options);

/// The file that was named, or else NCCL_GRAPH_FILE, or else the one in the capture.
std::optional<GraphFile> open_graph_file(const Input& input,
                                         const std::optional<std::string>& named);

}  // namespace xtopo::cli
