#include "discover/directory_source.hpp"

#include <filesystem>

#include "base/files.hpp"

namespace xtopo {

namespace fs = std::filesystem;

FileEntry DirectorySource::entry(const std::string& path) const {
  using enum FileEntry::Kind;
  std::error_code error;
  const fs::path full = root_ + path;
  switch (fs::symlink_status(full, error).type()) {
    case fs::file_type::symlink: return {link, fs::read_symlink(full, error)};
    case fs::file_type::directory: return {directory};
    case fs::file_type::not_found: return {missing};
    default: return {file};  // If its status is denied, so is reading it, which gets reported.
  }
}

FileContents DirectorySource::read(const std::string& path, std::size_t limit) const {
  // A pipe or a device in a copied tree could block for ever.
  std::error_code error;
  if (fs::is_other(root_ + path, error)) return {{}, std::errc::not_supported};
  inputs_.add(root_ + path, FileKind::system);
  return read_prefix(root_ + path, limit);
}

std::vector<std::string> DirectorySource::list(const std::string& path) const {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator at(root_ + path, error), end; at != end; at.increment(error)) {
    names.push_back(at->path().filename());
  }
  return names;
}

}  // namespace xtopo
