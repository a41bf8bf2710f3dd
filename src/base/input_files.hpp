// A record of the files that were read, so that no output is written over one of them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xtopo {

enum class FileKind {
  topology,
  skeleton,  ///< A topology file that describes no GPU.
  graph,
  capture,
  archive,        ///< An archive of a system that is not a capture.
  system,         ///< A file of sysfs, or of a copy of it.
  folder_member,  ///< One of several files that together are the input.
  log,
  results,  ///< Of a benchmark.
  settings,
  address_map,
  network,
  host_file,
  report,  ///< Any output that xtopo cannot read back.
};

/// "a graph file".
std::string_view to_string(FileKind kind);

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
