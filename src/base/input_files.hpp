// A record of the files that were read, so that no output is written over one of them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xtopo {

/// What a file holds, in the words of a message.
using FileKind = std::string_view;
inline constexpr FileKind kTopologyFile = "a topology file";
inline constexpr FileKind kSkeletonFile = "a topology skeleton";  ///< It describes no GPU.
inline constexpr FileKind kGraphFile = "a graph file";
inline constexpr FileKind kCaptureFile = "a capture";
inline constexpr FileKind kArchiveFile = "an archive";    ///< Of a system, and not a capture.
inline constexpr FileKind kSystemFile = "a system file";  ///< Of sysfs, or of a copy of it.
inline constexpr FileKind kOneOfSeveralFiles = "one of several inputs";
inline constexpr FileKind kLogFile = "a log";
inline constexpr FileKind kResultsFile = "benchmark results";
inline constexpr FileKind kSettingsFile = "a settings file";
inline constexpr FileKind kAddressMapFile = "an address map";
inline constexpr FileKind kNetworkFile = "a network file";
inline constexpr FileKind kHostFile = "a host file";
inline constexpr FileKind kReportFile = "a report";  ///< Any output that xtopo cannot read back.

class InputFiles {
 public:
  /// The path "-" is standard input.
  void add(const std::string& path, FileKind kind);
  /// Reads a file as read_file() does, and adds it.
  std::string read(const std::string& path, FileKind kind);

  /// The kind of input that writing to `path` would replace, under whatever name it was read. An
  /// input of the kind `replaceable` does not count.
  [[nodiscard]] std::optional<FileKind> replaced_by(const std::string& path,
                                                    std::optional<FileKind> replaceable = {}) const;

 private:
  std::vector<std::pair<std::string, FileKind>> entries_;
};

/// `path`, or for "-", the path of standard input.
std::string input_path(const std::string& path);
/// What messages call the input at `path`.
std::string input_name(const std::string& path);

}  // namespace xtopo
