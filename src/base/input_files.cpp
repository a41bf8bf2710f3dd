#include "base/input_files.hpp"

#include <sys/stat.h>

#include "base/files.hpp"
#include "base/text.hpp"

namespace xtopo {

std::string input_path(const std::string& path) { return path == "-" ? "/dev/stdin" : path; }

std::string input_name(const std::string& path) {
  return path == "-" ? "standard input" : printable(path);
}

void InputFiles::add(const std::string& path, FileKind kind) {
  entries_.emplace_back(input_path(path), kind);
}

std::string InputFiles::read(const std::string& path, FileKind kind) {
  add(path, kind);
  return read_file(input_path(path));
}

std::optional<FileKind> InputFiles::replaced_by(const std::string& path,
                                                std::optional<FileKind> replaceable) const {
  // Writing to a terminal or a pipe replaces nothing, even if input came from it.
  struct stat output{};
  if (stat(path.c_str(), &output) != 0 || !S_ISREG(output.st_mode)) return {};
  for (const auto& [name, kind] : entries_) {
    struct stat input{};
    if (kind != replaceable && stat(name.c_str(), &input) == 0 && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino)
      return kind;
  }
  return {};
}

}  // namespace xtopo
