// What a log says of each of its hosts.
#pragma once
#include "input/input.hpp"

namespace xtopo {

struct LoggedHost {
  std::string name;
  Assignments settings;  ///< Those of its first process, less the names of files.
  /// The host's own tree of devices, or else that of a like host. Null if the log has none.
  const Machine* machine = nullptr;
  bool has_own_tree = false;
};

/// The hosts in the order of their names. A pod is one host if --gpus names its hosts, or if the
/// log shows more of them than it has lines from.
std::vector<LoggedHost> hosts_in_log(const JobLog& log, const LoadOptions& options);

/// Whether any communicator has ranks on several of the log's hosts.
bool spans_hosts(const JobLog& log);

/// The release in the log's banner, as a setting. If ranks differ, it is the first in order of
/// text.
Assignments logged_release(const JobLog& log);

}  // namespace xtopo
