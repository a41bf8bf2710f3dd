// The one loader, for the command and the library: from whatever the user named to a Machine.
#pragma once

#include <memory>

#include "base/input_files.hpp"
#include "discover/cpu_layout.hpp"
#include "discover/importer.hpp"
#include "xml/graph_file.hpp"
#include "xtopo/survey.hpp"

namespace xtopo {

struct LoadOptions : SurveyOptions {
  std::optional<std::string> topo_file = {};  ///< In place of NCCL_TOPO_FILE.
  bool no_topo_file = false;
  std::optional<std::string> gpus = {};  ///< Only these get ranks: "0,2,4-7".
  bool hip_in_child = false;             ///< Only the command may fork.
  /// More of a job's log. With no input, these are the input. They need an importer.
  std::vector<std::string> logs = {};
  bool needs_machine = true;  ///< If false, a log that shows no machine is accepted.
  /// Only the command has one. Without it, only plain XML and directories are read.
  const Importer* importer = nullptr;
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
  std::optional<JobLog> log;
  /// Without GRAPH lines, a log shows no machine, and both machines above are empty.
  enum class Source { machine, log, log_without_machine };
  Source source = Source::machine;

  std::shared_ptr<const FileSource> files;  ///< Null for a topology file.
  std::optional<std::string> hwloc_root;    ///< Where hwloc may look; "" for this machine.
  Recording recording;                      ///< What came with a capture, and HIP's answers.
  const Importer* importer = nullptr;       ///< For the files that later calls read.
  /// Every file that was read, including those that later calls read for this input.
  std::shared_ptr<InputFiles> files_read = std::make_shared<InputFiles>();
};

Input load(const LoadOptions& options);
/// The same, but it does not read the override, and leaves `machine` empty.
Input load_system(const LoadOptions& options);

/// The settings of one host of the input's log, under those of the environment.
Settings settings_of_logged_host(const Input& input, const std::string& host);

/// The override that applies, if one does.
std::optional<NamedText> read_override(const Input& input, const LoadOptions& options);
/// The file that is `named`, or else NCCL_GRAPH_FILE, or else the one in the capture.
std::optional<NamedText> read_graph_text(const Input& input,
                                         const std::optional<std::string>& named);
std::optional<GraphFile> load_graph_file(const Input& input,
                                         const std::optional<std::string>& named);

/// hwloc's XML for the input's CPUs, never for those of a machine that only replays it. Empty if
/// the input has no CPU data. Like the next call, it starts a child process.
std::optional<std::string> hwloc_xml_of(const Input& input);
/// It has no cores if they are unknown. If hwloc cannot load them, `findings` says so.
CpuLayout cpu_layout_of(const Input& input, Findings& findings);

/// A topology file or a skeleton.
FileKind file_kind_of(const Machine& machine);

/// load() for one process of a job, which stands on one host and knows its GPUs by HIP's numbers.
Input load_local_host(const SurveyOptions& options);

}  // namespace xtopo
