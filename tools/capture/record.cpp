#include <algorithm>

#include "base/text.hpp"
#include "capture/capture.hpp"
#include "discover/pci_tree.hpp"
#include "discover/steps.hpp"

namespace xtopo {
namespace {

/// The lines of /proc/cpuinfo that give the model of the first processor, and say if it is virtual.
std::string cpu_model_lines(std::string_view text) {
  std::string kept;
  for (const std::string_view line : split(text.substr(0, text.find("\n\n")), '\n')) {
    for (const char* start : {"processor", "vendor_id", "cpu family", "model", "cpu\t", "CPU "}) {
      if (line.starts_with(start)) kept += cat(line, '\n');
    }
    if (line.starts_with("flags") && std::ranges::count(words(line), "hypervisor") > 0)
      kept += "flags\t\t: hypervisor\n";
  }
  return kept.empty() && contains(text, ":") ? "processor\t: 0\n" : kept;
}

/// The names in a table of addresses, which are its first words or its last.
std::string interface_column(std::string_view table, bool is_first) {
  std::string names;
  for (const std::string_view line : split(table, '\n')) {
    if (const std::vector<std::string_view> row = words(line); !row.empty())
      names += cat(is_first ? row.front() : row.back(), '\n');
  }
  return names;
}

/// A few files hold far more than discovery looks at, some of it private.
std::string relevant_part(const std::string& path, const std::string& text) {
  if (path == "/proc/cpuinfo") return cpu_model_lines(text);
  if (path == "/proc/cmdline")
    return std::ranges::count(words(text), "iommu=pt") > 0 ? "iommu=pt\n" : "";
  if (path == "/proc/kallsyms") return relevant_kernel_symbols(text);
  if (path.ends_with("/net/route")) return interface_column(text, true);
  if (path.ends_with("/net/if_inet6")) return interface_column(text, false);
  if (!path.starts_with("/sys/") && contains(base_name(path), "config"))
    return relevant_kernel_options(text);
  if (path.ends_with("/resource")) return text.substr(0, text.find('\n')) + '\n';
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

  [[nodiscard]] std::errc device_access(const std::string& path) const override {
    return items_[path].error = source_.device_access(path);
  }

  [[nodiscard]] std::vector<std::string> list(const std::string& path) const override {
    return source_.list(path);
  }

 private:
  const FileSource& source_;
  MemorySource::Items& items_;
};

/// The user's folder of switch links may be anywhere, so a capture keeps the links at the usual
/// place, and does not give that path away.
void record_switch_links(const FileSource& files, Capture& capture) {
  Assignments& settings = capture.recording.settings;
  const auto given = std::ranges::find(settings, "RCCL_BCM_LINKS_PATH", &Assignment::name);
  if (given == settings.end()) return;
  const Machine machine = discover(files, make_settings({&*given, 1}));
  given->value = "/var/run/rccl_bcm_links";
  for (const PciDevice& pci : machine.pci) {
    for (const SwitchLink& link : pci.switch_links)
      capture.files.add_file(cat(given->value, '/', pci.address, '/', link.target), "");
  }
}

}  // namespace

bool names_a_path(const Assignment& assignment) {
  return trim(assignment.name).ends_with("_FILE") ||
         (assignment.name == "NCCL_NET_PLUGIN" && contains(assignment.value, "/")) ||
         assignment.name.starts_with("SLURM_") || assignment.name == "ROCM_PATH" ||
         assignment.name == "XTOPO_HIP_LIBRARY";
}

Capture record(const FileSource& files, Recording recording) {
  std::erase_if(recording.settings, names_a_path);
  Capture capture{{}, std::move(recording)};
  capture.files.items()["/sys"] = {};
  record_switch_links(files, capture);
  const Recorder recorder(files, capture.files.items());

  // Between them, these read all that any settings could make discovery read.
  std::vector<Settings> variants(2);
  variants[1].ib_pci_relaxed_ordering = false;
  Findings ignored;
  for (const std::string& name : Sysfs(files, ignored).list("/sys/class/net")) {
    // Hosts of containers have hundreds of interfaces that no job would name.
    if (name.starts_with("veth") || name.starts_with("cali")) continue;
    variants.emplace_back().net = "Socket";
    variants.back().socket_ifname = '=' + name;
  }
  variants.emplace_back().ib_disable = true;
  variants.push_back(make_settings(capture.recording.settings));
  variants.back().bcm_links_path.reset();
  variants.emplace_back().net_plugin = "none";
  variants.back().ib_disable = true;
  for (const Settings& settings : variants)
    read_health(recorder, discover(recorder, settings), settings);
  read_counters(recorder, discover(recorder, {}));
  return capture;
}

}  // namespace xtopo
