#include "io/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

constexpr std::size_t kBlockBytes = 65536;

std::string rooted(std::string_view name) {
  if (name.starts_with("./")) name.remove_prefix(2);
  std::string path = cat('/', trim(name, "/"));
  // Normalising costs as much as the rest of reading an entry, and few names need it.
  const auto is_odd = [](char first, char second) {
    return first == '/' && (second == '.' || second == '/');
  };
  if (std::ranges::adjacent_find(path, is_odd) == path.end()) return path;
  return cat('/', trim(std::filesystem::path(path).lexically_normal().native(), "/"));
}

}  // namespace

ArchiveReader::ArchiveReader(std::string name)
    : name_(std::move(name)), archive_(archive_read_new(), archive_read_free), block_(kBlockBytes) {
  if (!archive_) throw std::bad_alloc();
  // Filters are enabled one by one, because some of libarchive's others run external programs.
  archive_read_support_filter_gzip(archive_.get());
  archive_read_support_filter_bzip2(archive_.get());
  archive_read_support_filter_xz(archive_.get());
  archive_read_support_filter_zstd(archive_.get());
  archive_read_support_format_empty(archive_.get());
  archive_read_support_format_raw(archive_.get());
}

ArchiveReader ArchiveReader::of_file(const std::string& path, std::string name) {
  ArchiveReader reader(std::move(name));
  reader.file_ = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!reader.file_.is_open()) throw Error(path, describe(std::errc{errno}));
  archive_read_support_format_tar(reader.archive_.get());
  archive_read_support_format_zip(reader.archive_.get());
  // If given a file name, libarchive would drain a pipe when closing it, even an endless pipe.
  if (archive_read_open_fd(reader.archive_.get(), reader.file_.get(), kBlockBytes) != ARCHIVE_OK)
    reader.fail();
  return reader;
}

ArchiveReader ArchiveReader::of_entry(ArchiveReader& outer) {
  const auto read_outer = [](archive* /*inner*/, void* source, const void** block) {
    ArchiveReader& from = *static_cast<ArchiveReader*>(source);
    *block = from.block_.data();
    return archive_read_data(from.archive_.get(), from.block_.data(), from.block_.size());
  };
  ArchiveReader reader(outer.entry_name());
  if (archive_read_open(reader.archive_.get(), &outer, nullptr, read_outer, nullptr) != ARCHIVE_OK)
    reader.fail();
  return reader;
}

bool ArchiveReader::next() {
  archive_entry* header = nullptr;
  const int status = archive_read_next_header(archive_.get(), &header);
  if (status == ARCHIVE_EOF) return false;
  if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY) fail();
  require_within(++entries_, kMaxArchiveEntries, "entries", name_);

  // There is no name if a zip file spells it in characters that the C locale lacks.
  const char* const path = archive_entry_pathname(header);
  entry_ = {path != nullptr ? rooted(path) : cat("/entry ", entries_)};
  entry_.size = static_cast<std::uint64_t>(archive_entry_size(header));
  count(entry_.size);
  if (const char* const target = archive_entry_symlink(header)) {
    entry_.kind = FileEntry::Kind::link;
    entry_.target = target;
  } else if (const char* const original = archive_entry_hardlink(header)) {
    entry_.target = rooted(original);
  } else if (archive_entry_filetype(header) == AE_IFDIR) {
    entry_.kind = FileEntry::Kind::directory;
  }
  return true;
}

std::string ArchiveReader::entry_name() const {
  return is_archive() ? name_ + printable(entry_.path) : name_;
}

std::string_view ArchiveReader::read() {
  const la_ssize_t size = archive_read_data(archive_.get(), block_.data(), block_.size());
  if (size < 0) fail();
  if (entry_.size == 0) count(size);
  return {block_.data(), static_cast<std::size_t>(size)};
}

std::optional<std::string> ArchiveReader::read_all(std::size_t limit) {
  if (entry_.size > limit) return {};
  std::string text;
  for (std::string_view block = read(); !block.empty(); block = read()) {
    if (text.size() + block.size() > limit) return {};
    text += block;
  }
  return text;
}

bool ArchiveReader::is_archive() const {
  const int format = archive_format(archive_.get());
  return format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY;
}

bool ArchiveReader::is_packed() const {
  return is_archive() || archive_filter_code(archive_.get(), 0) != ARCHIVE_FILTER_NONE;
}

void ArchiveReader::count(std::uint64_t bytes) {
  if (bytes > kMaxStreamedBytes - streamed_)
    throw Error(name_,
                cat("it unpacks to more than the limit of ", kMaxStreamedBytes >> 30, " GiB"));
  streamed_ += bytes;
}

void ArchiveReader::fail() const {
  const char* const cause = archive_error_string(archive_.get());
  throw Error(name_, cat("it is damaged: ", cause != nullptr ? cause : "it ends too soon"));
}

}  // namespace xtopo
