// Finds RCCL and NCCL messages in a line that may also hold other programs' output.
#pragma once

#include <optional>
#include <string_view>

namespace xtopo {

/// "host:pid:tid [device] NCCL INFO ", or "host:pid:tid [device] file:line NCCL WARN ". An excerpt
/// may have lost all but the last two words.
struct LogPrefix {
  /// "host:pid", or empty. It may start with the tail of output that the message interrupted.
  std::string_view process;
  int device = 0;
  std::size_t start = 0;  ///< Offsets in the line.
  std::size_t message = 0;
  bool is_warning = false;
};

/// The first prefix that starts at or after `from`.
std::optional<LogPrefix> find_log_prefix(std::string_view line, std::size_t from);

/// The prefix of RCCL's "host:pid:tid [device] [FATAL ERROR]: ", whose message is that tag too.
std::optional<LogPrefix> find_fatal_prefix(std::string_view line);

/// `message` without what a launcher or a terminal added to its end.
std::string_view without_log_suffix(std::string_view message);

}  // namespace xtopo
