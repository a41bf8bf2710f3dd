// The only identifying files that discovery reads are those handled here; a test holds it to that.
#include "capture/capture.hpp"
#include "capture/scrub_xml.hpp"
#include "discover/nics.hpp"
#include "discover/sysfs.hpp"
#include "discover/ualink.hpp"

namespace xtopo {
namespace {

class Anonymiser {
 public:
  void apply(Capture& capture) {
    MemorySource::Items items;
    for (auto& [path, item] : capture.files.items()) {
      if (item.kind == FileEntry::Kind::link) item.data = pseudonyms_.names(item.data);
      if (item.kind == FileEntry::Kind::file && !trim(item.data).empty())
        item.data = contents(base_name(path), item.data);
      items.emplace(pseudonyms_.names(path), std::move(item));
    }
    capture.files = MemorySource(std::move(items));

    Recording& recording = capture.recording;
    for (auto& [name, value, origin] : recording.settings) {
      value = name == "NCCL_HOSTID" ? host(value) : pseudonyms_.names(value);
      if (const std::size_t at = origin.find("/.rccl.conf"); at != std::string::npos)
        origin = cat('~', origin.substr(at));
    }
    if (recording.hwloc_xml) recording.hwloc_xml = scrub_hwloc_xml(*recording.hwloc_xml);
    if (recording.topo_file)
      recording.topo_file = scrub_rccl_xml(*recording.topo_file, pseudonyms_);
    if (recording.graph_file)
      recording.graph_file = scrub_rccl_xml(*recording.graph_file, pseudonyms_);
  }

 private:
  std::string host(std::string_view name) {
    return "host-" + bare_hex(pseudonyms_.number(hash_text(trim(name))), 16);
  }

  std::string contents(std::string_view file, const std::string& text) {
    if (file == "hostname" || file == "boot_id") return host(text) + '\n';
    if (file == "properties") return properties(text);
    if (file == "node_guid") return guid(text);
    if (file == "ppod_id") return pod(text);
    return text;
  }

  std::string properties(std::string_view text) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
      const std::vector<std::string_view> parts = words(line);
      const bool is_id = parts.size() == 2 && (parts[0] == "unique_id" || parts[0] == "hive_id");
      lines.push_back(
          is_id ? cat(parts[0], ' ',
                      pseudonyms_.number(parse_integer<std::uint64_t>(parts[1]).value_or(0)))
                : std::string(line));
    }
    return join(lines, "\n");
  }

  std::string guid(std::string_view text) {
    const std::optional<std::uint64_t> id = parse_guid(trim(text));
    if (!id) return "unreadable\n";
    std::string digits = bare_hex(pseudonyms_.number(*id), 16);
    for (const std::size_t at : {12, 8, 4}) digits.insert(at, 1, ':');
    return digits + '\n';
  }

  /// Each half is replaced as the number that a topology file would give for it.
  std::string pod(std::string_view text) {
    const std::optional<PodId> id = parse_pod_id(trim(text));
    if (!id) return "unreadable\n";
    std::string digits;
    for (const std::uint64_t half : *id) {
      const std::uint64_t replaced = pseudonyms_.number(half);
      for (int byte = 0; byte < 8; ++byte) digits += bare_hex(replaced >> 8 * byte & 0xff, 2);
    }
    for (const std::size_t at : {20, 16, 12, 8}) digits.insert(at, 1, '-');
    return digits + '\n';
  }

  Pseudonyms pseudonyms_;
};

}  // namespace

void anonymise(Capture& capture) { Anonymiser().apply(capture); }

}  // namespace xtopo
