#include "capture/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <filesystem>
#include <memory>

#include "base/text.hpp"
#include "xtopo/finding.hpp"

namespace xtopo {
namespace {

/// Absolute and normal, so that ".." cannot climb above the root.
std::string rooted(const char* name) {
  std::string path = cat('/', name != nullptr ? name : "");
  if (path.starts_with("/./")) path.erase(0, 2);
  // Normalising costs as much as all the rest of an entry, and few names need it.
  if (path.find("/.") != std::string::npos || path.find("//") != std::string::npos)
    path = std::filesystem::path(path).lexically_normal();
  return cat('/', trim(path, "/"));
}

/// Makes "/node1/sys" into "/sys".
MemorySource without_top_folder(MemorySource tree) {
  const std::vector<std::string> top = tree.list("");
  if (top.size() != 1 || top.front() == "sys" || tree.list('/' + top.front()).empty()) return tree;
  MemorySource::Items items;
  while (!tree.items().empty()) {
    auto item = tree.items().extract(tree.items().begin());
    item.key().erase(0, 1 + top.front().size());
    if (!item.key().empty()) items.insert(items.end(), std::move(item));
  }
  return MemorySource(std::move(items));
}

class Reader {
 public:
  explicit Reader(std::string name) : name_(std::move(name)) {
    if (!archive_) throw std::bad_alloc();
    // Named one by one, because some of libarchive's other filters run external programs.
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_tar(archive_.get());
  }

  std::optional<MemorySource> read(std::string_view bytes) && {
    if (archive_read_open_memory(archive_.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) {
      if (bytes.starts_with("\x1f\x8b"))
        throw Error(name_, "this gzip file is damaged, or holds no tar archive");
      return {};
    }
    archive_entry* entry = nullptr;
    for (std::size_t count = 1;; ++count) {
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) return without_top_folder(std::move(tree_));
      if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY) fail();
      if (count > kMaxArchiveEntries)
        throw Error(name_, cat("more than the limit of ", kMaxArchiveEntries, " entries"));
      add(entry);
    }
  }

 private:
  [[noreturn]] void fail() {
    const char* const cause = archive_error_string(archive_.get());
    throw Error(name_,
                cat("the archive is damaged: ", cause != nullptr ? cause : "it ends too soon"));
  }

  void charge(std::size_t bytes) {
    if (bytes > room_)
      throw Error(name_,
                  cat("it unpacks to more than the limit of ", kMaxUnpackedBytes >> 20, " MiB"));
    room_ -= bytes;
  }

  void add(archive_entry* entry) {
    const std::string path = rooted(archive_entry_pathname(entry));
    const auto size = static_cast<std::size_t>(archive_entry_size(entry));
    charge(path.size());
    charge(size);
    if (path == "/") return;

    if (const char* const target = archive_entry_symlink(entry)) {
      charge(std::string_view(target).size());
      tree_.add_link(path, target);
    } else if (const char* const original = archive_entry_hardlink(entry)) {
      const auto found = tree_.items().find(rooted(original));
      if (found == tree_.items().end()) return;
      charge(found->second.data.size());
      tree_.items()[path] = found->second;
    } else if (archive_entry_filetype(entry) == AE_IFDIR) {
      tree_.items()[path] = {};
    } else {
      std::string text(size, '\0');
      if (size > 0 && archive_read_data(archive_.get(), text.data(), size) != std::ssize(text))
        fail();
      // tar pads a sysfs text file with NULs to the 4096 bytes that it claimed to have.
      if (path.find("/sys/") != std::string::npos && !path.ends_with("/config"))
        text.erase(text.find_last_not_of('\0') + 1);
      tree_.add_file(path, std::move(text));
    }
  }

  std::string name_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                  archive_read_free};
  MemorySource tree_;
  std::size_t room_ = kMaxUnpackedBytes;
};

}  // namespace

std::optional<MemorySource> read_archive(std::string_view bytes, const std::string& name) {
  return Reader(name).read(bytes);
}

}  // namespace xtopo
