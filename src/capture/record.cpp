#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "capture/capture.hpp"
#include "discover/pci_config.hpp"

namespace xtopo {
namespace {

std::string lines_with(std::string_view text, std::initializer_list<std::string_view> wanted) {
  std::string kept;
  for (const std::string_view line : split(text, '\n')) {
    if (std::ranges::any_of(wanted,
                            [&](std::string_view start) { return line.starts_with(start); }))
      kept += cat(line, '\n');
  }
  return kept;
}

/// A few files hold far more than discovery looks at, some of it private.
std::string relevant_part(const std::string& path, const std::string& text) {
  if (path == "/proc/cpuinfo") {
    const std::string kept =
        lines_with(text.substr(0, text.find("\n\n")),
                   {"processor", "vendor_id", "cpu family", "model", "cpu\t", "CPU "});
    return kept.empty() && text.find(':') != std::string::npos ? "processor\t: 0\n" : kept;
  }
  if (path == "/proc/kallsyms") {
    const std::string symbol = "ib_register_peer_memory_client";
    return text.find(symbol) == std::string::npos ? "" : cat("0 T ", symbol, '\n');
  }
  if (path.starts_with("/boot/"))
    return lines_with(text, {"CONFIG_DMABUF_MOVE_NOTIFY", "CONFIG_PCI_P2PDMA"});
  if (path.ends_with("/config")) return with_only_acs(text);
  return text;
}

/// Passes every call on, and keeps the answer. A name that is listed but never looked at is left
/// out.
class Recorder final : public FileSource {
 public:
  Recorder(const FileSource& source, MemorySource::Items& items) : source_(source), items_(items) {}

  [[nodiscard]] FileEntry entry(const std::string& path) const override {
    FileEntry found = source_.entry(path);
    if (found.kind != FileEntry::Kind::missing)
      items_.try_emplace(path, MemorySource::Item{found.kind, found.target});
    return found;
  }

  [[nodiscard]] FileContents read(const std::string& path, std::size_t limit) const override {
    FileContents contents = source_.read(path, limit);
    if (contents.error != std::errc::is_a_directory)
      items_[path] = {FileEntry::Kind::file, relevant_part(path, contents.text), contents.error};
    return contents;
  }

  [[nodiscard]] std::vector<std::string> list(const std::string& path) const override {
    return source_.list(path);
  }

 private:
  const FileSource& source_;
  MemorySource::Items& items_;
};

}  // namespace

bool names_a_path(const Assignment& assignment) {
  return assignment.name.ends_with("_FILE") || assignment.name == "ROCM_PATH" ||
         assignment.name == "XTOPO_HIP_LIBRARY";
}

Capture record(const FileSource& files, Recording recording) {
  std::erase_if(recording.settings, names_a_path);
  Capture capture{{}, std::move(recording)};
  capture.files.items()["/sys"] = {};
  const Recorder recorder(files, capture.files.items());

  // Between them, these read all that any settings could make discovery read.
  std::array<Settings, 3> variants;
  variants[1].ib_disable = true;
  variants[2].dmabuf_enable = false;
  for (const Settings& settings : variants) read_health(recorder, discover(recorder, settings));
  return capture;
}

}  // namespace xtopo
