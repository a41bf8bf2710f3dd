// The interface through which discovery reads every file of a system.
#pragma once

#include <cstddef>
#include <string>
#include <system_error>
#include <vector>

#pragma GCC visibility push(default)
namespace xtopo {

struct FileEntry {
  enum class Kind { missing, file, directory, link };
  Kind kind = Kind::missing;
  std::string target = {};  ///< What a link says.
};

struct FileContents {
  std::string text;
  std::errc error = {};  ///< Set if opening or reading failed.
};

/// A tree laid out like `/`. The caller follows links itself, so every path it passes is absolute
/// and has no link, "." or ".." before its last name. That is why no link can lead out of a source.
class FileSource {
 public:
  virtual ~FileSource() = default;

  /// Does not follow a link.
  [[nodiscard]] virtual FileEntry entry(const std::string& path) const = 0;
  /// The first `limit` bytes of a file.
  [[nodiscard]] virtual FileContents read(const std::string& path, std::size_t limit) const = 0;
  /// The names in a directory, in any order.
  [[nodiscard]] virtual std::vector<std::string> list(const std::string& path) const = 0;
};

}  // namespace xtopo
#pragma GCC visibility pop
