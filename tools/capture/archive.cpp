#include <archive.h>
#include <archive_entry.h>

#include "capture/archive.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

struct SystemPath {
  std::string_view part;
  std::size_t largest;  ///< A larger file, such as a BAR or /proc/kcore, is left unread.
  bool ends_path = false;
};

/// Where discovery and a replay read. An archive is a stream, so the root is not yet known when an
/// entry is judged, and these match anywhere in its path.
constexpr auto kSystemPaths = std::to_array<SystemPath>({
    {"/proc/kallsyms", 64 * kMebibyte, true},
    {"/proc/cpuinfo", 64 * kMebibyte, true},
    {"/sys/", kMebibyte},
    {"/proc/", kMebibyte},
    {"boot/config-", kMebibyte},
    {"/lib/kernel/config-", kMebibyte},
    {"/config", kMebibyte, true},
    {"/.config", kMebibyte, true},
    {"/rccl_bcm_links/", kMebibyte},
    {"/dev/dri/", kMebibyte},
    {"/dev/infiniband/", kMebibyte},
    {"/dev/kfd", kMebibyte, true},
    {"/dev/dxg", kMebibyte, true},
    {"/xtopo/capture.json", 64 * kMebibyte},
    {"/xtopo/hwloc.xml", 64 * kMebibyte},
    {"/xtopo/override.xml", 64 * kMebibyte},
    {"/xtopo/graph.xml", 64 * kMebibyte},
});

const SystemPath* system_path_of(std::string_view path) {
  const auto* const found = std::ranges::find_if(kSystemPaths, [&](const SystemPath& known) {
    return known.ends_path ? path.ends_with(known.part) : contains(path, known.part);
  });
  return found == kSystemPaths.end() ? nullptr : found;
}

/// macOS stores each file's extended attributes as another file.
bool is_macos_metadata(std::string_view path) {
  return contains(path, "/._") || contains(path, "/__MACOSX");
}

/// Makes "/node1/sys" into "/sys", and drops what is outside `root`, which ends with a slash.
MemorySource below_folder(MemorySource tree, const std::string& root) {
  if (root == "/") return tree;
  MemorySource::Items items;
  while (!tree.items().empty()) {
    auto item = tree.items().extract(tree.items().begin());
    if (!item.key().starts_with(root)) continue;
    item.key().erase(0, root.size() - 1);
    items.insert(items.end(), std::move(item));
  }
  return MemorySource(std::move(items));
}

la_ssize_t append_to_string(archive* /*writer*/, void* bytes, const void* block,
                            std::size_t size) noexcept try {
  static_cast<std::string*>(bytes)->append(static_cast<const char*>(block), size);
  return static_cast<la_ssize_t>(size);
} catch (const std::bad_alloc&) {
  return -1;
}

}  // namespace

bool TreeCollector::take(ArchiveReader& archive) {
  using enum FileEntry::Kind;
  const ArchiveReader::Entry& entry = archive.entry();
  if (!archive.is_archive()) return false;
  if (entry.path == "/" || is_macos_metadata(entry.path)) return true;
  if (entry.kind == file && system_path_of(entry.path) == nullptr) return false;

  charge(entry.path.size() + entry.target.size());
  note_root(entry);
  if (entry.kind == file) {
    add_file(archive);
  } else {
    files_.items()[entry.path] = {entry.kind, entry.target};
  }
  return true;
}

void TreeCollector::note_root(const ArchiveReader::Entry& entry) {
  if (entry.path.starts_with("/sys/") && sysfs_roots_.contains("/")) return;
  const std::string path = entry.path + '/';
  const std::size_t sys = path.find("/sys/");
  if (sys == std::string::npos) return;
  const std::string root = path.substr(0, sys + 1);
  if (root.ends_with("/proc/")) return;
  roots_.insert(root);
  const std::string_view inside = std::string_view(path).substr(sys);
  for (const std::string_view folder : {"/sys/class/", "/sys/bus/", "/sys/devices/"}) {
    if (inside.starts_with(folder)) sysfs_roots_.insert(root);
  }
}

void TreeCollector::add_file(ArchiveReader& archive) {
  const ArchiveReader::Entry& entry = archive.entry();
  if (!entry.target.empty()) {
    const auto original = files_.items().find(entry.target);
    if (original == files_.items().end()) return;
    charge(original->second.data.size());
    files_.items()[entry.path] = original->second;
    return;
  }
  std::optional<std::string> text = archive.read_all(system_path_of(entry.path)->largest);
  if (!text) {
    files_.items()[entry.path] = {FileEntry::Kind::file, {}, std::errc::file_too_large};
    return;
  }
  // tar pads a sysfs text file with NULs to the 4096 bytes that it claimed to have.
  if (contains(entry.path, "/sys/") && !entry.path.ends_with("/config"))
    text->erase(text->find_last_not_of('\0') + 1);
  text->shrink_to_fit();
  charge(text->size());
  files_.add_file(entry.path, std::move(*text));
}

void TreeCollector::charge(std::size_t bytes) {
  if (bytes > room_)
    throw Error(name_,
                cat("its tree is larger than the limit of ", kMaxUnpackedBytes >> 20, " MiB"));
  room_ -= bytes;
}

std::optional<MemorySource> TreeCollector::tree() && {
  // A tree inside another, such as a container's, is part of the outer one.
  std::vector<std::string> outermost;
  for (const std::string& root : has_sysfs() ? sysfs_roots_ : roots_) {
    if (outermost.empty() || !root.starts_with(outermost.back())) outermost.push_back(root);
  }
  if (outermost.empty()) return {};
  if (outermost.size() > 1)
    throw Error(name_, cat("it holds ", outermost.size(), " machines' trees (",
                           join_some(outermost, 3), "); unpack it, and name one"));
  return below_folder(std::move(files_), outermost.front());
}

std::string write_archive(const MemorySource& tree) {
  std::string bytes;
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(),
                                                                       archive_write_free);
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  if (!writer || !entry) throw std::bad_alloc();
  const auto require = [&](la_ssize_t status) {
    if (status >= 0) return;
    const char* const cause = archive_error_string(writer.get());
    throw Error("capture", cause != nullptr ? cause : "the archive cannot be written");
  };

  require(archive_write_set_format_gnutar(writer.get()));
  require(archive_write_add_filter_gzip(writer.get()));
  require(archive_write_set_bytes_in_last_block(writer.get(), 1));
  require(archive_write_open(writer.get(), &bytes, nullptr, append_to_string, nullptr));
  for (const auto& [path, item] : tree.items()) {
    const bool is_file = item.kind == FileEntry::Kind::file;
    const bool is_link = item.kind == FileEntry::Kind::link;
    archive_entry_clear(entry.get());
    archive_entry_set_pathname(entry.get(), path.c_str() + 1);
    archive_entry_set_mode(entry.get(), is_file   ? AE_IFREG | 0644
                                        : is_link ? AE_IFLNK | 0777
                                                  : AE_IFDIR | 0755);
    archive_entry_set_size(entry.get(), is_file ? std::ssize(item.data) : 0);
    if (is_link) archive_entry_set_symlink(entry.get(), item.data.c_str());
    require(archive_write_header(writer.get(), entry.get()));
    if (is_file) require(archive_write_data(writer.get(), item.data.data(), item.data.size()));
  }
  require(archive_write_close(writer.get()));
  return bytes;
}

}  // namespace xtopo
