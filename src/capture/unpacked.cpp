#include "capture/archive.hpp"
#include "topo/text.hpp"
#include "xtopo/finding.hpp"

namespace xtopo {

std::optional<MemorySource> read_unpacked_capture(const FileSource& directory,
                                                  const std::string& name) {
  if (directory.entry("/xtopo").kind != FileEntry::Kind::directory ||
      directory.entry("/xtopo/capture.json").kind != FileEntry::Kind::file)
    return {};

  MemorySource tree;
  std::size_t bytes = 0;
  for (std::vector<std::string> pending = {""}; !pending.empty();) {
    const std::string parent = std::move(pending.back());
    pending.pop_back();
    for (const std::string& child : directory.list(parent)) {
      const std::string path = cat(parent, '/', child);
      const FileEntry entry = directory.entry(path);
      MemorySource::Item& item = tree.items()[path] = {entry.kind, entry.target};
      if (entry.kind == FileEntry::Kind::directory) pending.push_back(path);
      if (entry.kind == FileEntry::Kind::file)
        item.data = directory.read(path, kMaxUnpackedBytes - bytes + 1).text;
      bytes += path.size() + item.data.size();
      if (bytes > kMaxUnpackedBytes || tree.items().size() > kMaxArchiveEntries)
        throw Error(name, "it is past the limits on a capture's size");
    }
  }
  return tree;
}

}  // namespace xtopo
