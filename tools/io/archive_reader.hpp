// Streams the files inside an archive or compressed file. libarchive detects the format.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "xtopo/file_source.hpp"

struct archive;

namespace xtopo {

inline constexpr std::size_t kMaxArchiveEntries = 250'000;
/// The most bytes that one reader may unpack, whether they are read or skipped.
inline constexpr std::uint64_t kMaxStreamedBytes = std::uint64_t{16} << 30;

/// Reads tar and zip archives, plain or compressed. Any other file is an archive of one entry.
/// `name` is for messages. Every call throws Error if the input is damaged or past a limit.
class ArchiveReader {
 public:
  struct Entry {
    std::string path;  ///< Absolute and normalised, so that ".." cannot climb above the root.
    FileEntry::Kind kind = FileEntry::Kind::file;
    std::string target = {};  ///< The target of a symbolic link or hard link.
    std::uint64_t size = 0;   ///< 0 if the archive does not say.
  };

  static ArchiveReader of_file(const std::string& path, std::string name);
  /// The current entry of `outer`, decompressed. An archive in an archive is not opened.
  static ArchiveReader of_entry(ArchiveReader& outer);

  /// Moves to the next entry. False at the end.
  bool next();
  [[nodiscard]] const Entry& entry() const { return entry_; }
  /// "dump.zip/topo.xml", or the file's own name if it is not an archive.
  [[nodiscard]] std::string entry_name() const;
  /// The entry's next 64 KiB, valid until the next call. Empty at its end.
  std::string_view read();
  /// The rest of the entry. Empty if that is longer than `limit`.
  std::optional<std::string> read_all(std::size_t limit);

  /// is_archive() and is_packed() are valid only after next() has been called.
  [[nodiscard]] bool is_archive() const;
  [[nodiscard]] bool is_packed() const;  ///< An archive, or compressed.

 private:
  explicit ArchiveReader(std::string name);
  void count(std::uint64_t bytes);
  [[noreturn]] void fail() const;

  std::string name_;
  Descriptor file_{-1};
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  Entry entry_;
  std::vector<char> block_;
  std::size_t entries_ = 0;
  std::uint64_t streamed_ = 0;
};

}  // namespace xtopo
