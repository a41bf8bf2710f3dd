// A system's tree, to and from an archive. xtopo never unpacks one onto a disk.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "capture/memory_source.hpp"
#include "io/archive_reader.hpp"

namespace xtopo {

inline constexpr std::size_t kMaxUnpackedBytes = std::size_t{128} << 20;  ///< Names count too.

/// Gathers the tree from an archive that may have folders above it and other files beside it.
class TreeCollector {
 public:
  explicit TreeCollector(std::string name) : name_(std::move(name)) {}

  /// Takes the archive's current entry, unless it is a file that discovery could never read. Then
  /// it returns false, and leaves the file unread.
  bool take(ArchiveReader& archive);
  /// Whether a copy of sysfs has been seen, not just some folder called "sys".
  [[nodiscard]] bool has_sysfs() const { return !sysfs_roots_.empty(); }
  /// The folder that holds sys/. Empty if there is none; throws Error if there are several.
  std::optional<MemorySource> tree() &&;

 private:
  void note_root(const ArchiveReader::Entry& entry);
  void add_file(ArchiveReader& archive);
  void charge(std::size_t bytes);

  std::string name_;
  MemorySource files_;
  std::set<std::string> roots_;        ///< Each folder that has a sys/, with a slash at its end.
  std::set<std::string> sysfs_roots_;  ///< Those in which it looks like sysfs.
  std::size_t room_ = kMaxUnpackedBytes;
};

/// A gzipped tar archive with no owners or dates. Failed reads are stored as empty files.
std::string write_archive(const MemorySource& tree);

}  // namespace xtopo
