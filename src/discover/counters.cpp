// The error counters of PCIe links, XGMI links and RDMA ports. `xgmi_error` is never read, since
// reading that file clears it for every other tool.
#include <algorithm>

#include "discover/discover.hpp"
#include "discover/pci_link.hpp"
#include "discover/pci_tree.hpp"
#include "discover/ports.hpp"

namespace xtopo {
namespace {

struct CounterFile {
  std::string_view path;
  std::string_view key;  ///< The word before the count. Empty if the file holds only the count.
  std::string_view name;
  bool is_corrected;
};

constexpr auto kPciCounters = std::to_array<CounterFile>({
    {"aer_dev_correctable", "TOTAL_ERR_COR", "correctable PCIe errors", true},
    {"aer_dev_nonfatal", "TOTAL_ERR_NONFATAL", "uncorrectable PCIe errors", false},
    {"aer_dev_fatal", "TOTAL_ERR_FATAL", "fatal PCIe errors", false},
    {"pcie_replay_count", "", "PCIe replays", true},
    {"ras/xgmi_wafl_err_count", "ce:", "correctable XGMI errors", true},
    {"ras/xgmi_wafl_err_count", "ue:", "uncorrectable XGMI errors", false},
});
constexpr auto kPortCounters = std::to_array<CounterFile>({
    {"counters/link_downed", "", "link drops", false},
    {"counters/symbol_error", "", "symbol errors", true},
});

void read_files(Sysfs& sysfs, std::span<const CounterFile> files, const std::string& folder,
                PciAddress device, std::string_view suffix, Counters& counters) {
  for (const auto& [path, key, name, is_corrected] : files) {
    const std::string text = sysfs.read(cat(folder, '/', path)).text;
    const std::vector<std::string_view> all = words(text);
    auto value = key.empty() ? all.begin() : std::ranges::find(all, key);
    if (!key.empty() && value != all.end()) ++value;
    if (const auto count = value == all.end() ? std::nullopt : parse_integer<std::uint64_t>(*value))
      counters[{device, cat(name, suffix), is_corrected}] = *count;
  }
}

}  // namespace

Counters read_counters(const FileSource& files, const Machine& machine) {
  Findings unused;
  Sysfs sysfs(files, unused);
  Counters counters;
  for (const PciDevice& device : machine.pci) {
    const std::optional<std::string> path = pci_path(sysfs, device.address);
    if (!path) continue;
    read_files(sysfs, kPciCounters, *path, device.address, "", counters);
    if (const std::string port = port_above(*path); port != *path)
      read_files(sysfs, kPciCounters, port, device.address, " at the port above", counters);
  }
  for (const FoundPort& port : find_verbs_ports(sysfs, {}, VerbsPorts::all)) {
    if (const std::optional<PciAddress> adapter = address_in(port.adapter.value_or("")))
      read_files(sysfs, kPortCounters, port.health.path, *adapter,
                 cat(" on port ", port.nic.port.value_or(1)), counters);
  }
  return counters;
}

}  // namespace xtopo
