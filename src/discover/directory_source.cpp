// Discovery reads hundreds of small files, so each takes as few system calls as it safely can.
#include "discover/directory_source.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <climits>

#include "base/files.hpp"
#include "discover/sysfs.hpp"

namespace xtopo {

FileEntry DirectorySource::entry(const std::string& path) const {
  using enum FileEntry::Kind;
  const std::string full = root_ + path;
  struct stat status{};
  // If its status is denied, so is reading it, which gets reported.
  if (lstat(full.c_str(), &status) != 0)
    return {errno == ENOENT || errno == ENOTDIR ? missing : file};
  if (!S_ISLNK(status.st_mode)) return {S_ISDIR(status.st_mode) ? directory : file};
  std::array<char, PATH_MAX> target;  // NOLINT(*-member-init): filled before it is read.
  const ssize_t size = readlink(full.c_str(), target.data(), target.size());
  return {link, std::string(target.data(), std::max<ssize_t>(size, 0))};
}

FileContents DirectorySource::read(const std::string& path, std::size_t limit) const {
  return read_unless_link(path, limit)
      .value_or(FileContents{{}, std::errc::too_many_symbolic_link_levels});
}

std::optional<FileContents> DirectorySource::read_unless_link(const std::string& path,
                                                              std::size_t limit) const {
  const std::string full = root_ + path;
  const auto failure = [] {
    return FileContents{{}, std::errc{errno == ENOTDIR ? ENOENT : errno}};
  };
  // A copied tree may hold a pipe or a terminal, which must not block.
  const Descriptor file(
      open(full.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (!file.is_open()) return errno == ELOOP ? std::nullopt : std::optional(failure());
  if (inputs_ != nullptr) inputs_->add(full, kSystemFile);
  if (limit > Sysfs::kPage) return read_prefix(file, limit);
  // The first read gives the whole of an attribute, so none is needed to find its end.
  std::array<char, Sysfs::kPage> page;  // NOLINT(*-member-init): filled before it is read.
  const ssize_t size = TEMP_FAILURE_RETRY(::read(file.get(), page.data(), limit));
  return size < 0 ? failure() : FileContents{std::string(page.data(), size)};
}

std::errc DirectorySource::device_access(const std::string& path) const {
  // The permissions of a copy say nothing of the machine that it was copied from.
  if (!root_.empty() || faccessat(AT_FDCWD, path.c_str(), R_OK | W_OK, AT_EACCESS) == 0) return {};
  return std::errc{errno == EROFS ? 0 : errno};
}

std::vector<std::string> DirectorySource::list(const std::string& path) const {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir((root_ + path + '/').c_str()),
                                                      closedir);
  // NOLINTNEXTLINE(*-mt-unsafe): no other thread has this stream.
  while (const dirent* const found = directory ? readdir(directory.get()) : nullptr) {
    const std::string_view name = static_cast<const char*>(found->d_name);
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

bool is_unpacked_capture(const FileSource& files) {
  return files.entry("/xtopo").kind == FileEntry::Kind::directory &&
         files.entry("/xtopo/capture.json").kind == FileEntry::Kind::file;
}

}  // namespace xtopo
