// The one door through which discovery reads a system.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "xtopo/finding.hpp"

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

/// A directory on disk. With no argument, this machine.
class DirectorySource final : public FileSource {
 public:
  explicit DirectorySource(std::string root = "");

  [[nodiscard]] FileEntry entry(const std::string& path) const override;
  [[nodiscard]] FileContents read(const std::string& path, std::size_t limit) const override;
  [[nodiscard]] std::vector<std::string> list(const std::string& path) const override;

 private:
  std::string root_;
};

/// The whole of a file or pipe that the user named. Throws Error if it cannot be read, or is longer
/// than kMaxFileBytes.
std::string read_file(const std::string& path);

/// Replaces a file whole or not at all. Throws Error if it cannot.
void write_file(const std::string& path, std::string_view text);

/// The same for a file that a setting names, except that it is never written over one of `inputs`.
/// Returns a note if it would have been.
Findings write_dump(const std::string& path, std::string_view text,
                    std::initializer_list<std::optional<std::string>> inputs);

}  // namespace xtopo
#pragma GCC visibility pop
