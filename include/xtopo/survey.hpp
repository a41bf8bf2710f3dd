// The machine as one process sees it: settings, discovery and the override, in one call.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "xtopo/file_source.hpp"
#include "xtopo/machine.hpp"
#include "xtopo/settings.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

/// With nothing set, this machine. A stand-in for it reads no rccl.conf, and loads HIP only if
/// XTOPO_HIP_LIBRARY is set.
struct SurveyOptions {
  std::optional<std::string> input =
      {};  ///< A stand-in: a topology file, or a directory laid out like `/`.
  std::shared_ptr<const FileSource> files = {};  ///< Another kind of stand-in.
  bool no_hip = false;
  std::optional<PluginNics> nics = {};  ///< In place of those that xtopo finds.
  Assignments settings = {};            ///< These win over the environment.
};

struct Survey {
  Settings settings;
  Machine machine;  ///< With NCCL_TOPO_FILE laid over it.
};

Survey survey(const SurveyOptions& options = {});

}  // namespace xtopo
#pragma GCC visibility pop
