#include "discover/nics.hpp"

#include <algorithm>
#include <tuple>

#include "base/finding_ids.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "topo/pci.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

struct Found {
  Nic nic;
  std::optional<std::string> pci;  ///< Its sysfs path.
};

/// NCCL_IB_HCA and NCCL_SOCKET_IFNAME: prefixes, or after "=" whole names, each with an optional
/// ":port". A leading "^" excludes them.
bool passes(const std::optional<std::string>& filter, std::string_view name, int port) {
  if (!filter) return true;
  std::string_view list = trim(*filter);
  const bool exclude = list.starts_with('^');
  list.remove_prefix(exclude ? 1 : 0);
  const bool exact = list.starts_with('=');
  list.remove_prefix(exact ? 1 : 0);
  const auto matches = [&](std::string_view item) {
    const std::vector<std::string_view> parts = split(trim(item), ':');
    return !parts[0].empty() && (exact ? name == parts[0] : name.starts_with(parts[0])) &&
           (parts.size() == 1 || parse_integer<int>(parts[1]) == port);
  };
  return std::ranges::any_of(split(list, ','), matches) != exclude;
}

/// The nearest PCI device above a class device. For virtio that is two levels up.
std::optional<std::string> pci_above(std::string path) {
  while (!path.empty() && !address_in(path)) path = parent_path(path);
  return path.empty() ? std::nullopt : std::optional(path);
}

/// "4: ACTIVE"
std::optional<int> parse_state(std::string_view text) {
  return parse_integer<int>(split(text, ':')[0]);
}

/// "2.5 Gb/sec (1X SDR)", as megabits.
std::optional<int> parse_rate(std::string_view text) {
  const std::optional<double> rate = take_real(text);
  if (!rate || *rate < 0 || *rate > 1e6 || !trim(text).starts_with("Gb")) return {};
  return static_cast<int>(*rate * 1000);
}

Nic make_nic(const std::string& name, int port, bool rdma) {
  Nic nic;
  nic.name = printable(name);
  nic.latency_us = 0;
  nic.port = port;
  nic.gdr = rdma;
  nic.net = true;
  return nic;
}

std::vector<Found> find_rdma_ports(Sysfs& sysfs, const Settings& settings) {
  constexpr int kActive = 4;
  std::vector<Found> found;
  for (const std::string& name : sysfs.list("/sys/class/infiniband")) {
    const std::string link = "/sys/class/infiniband/" + name;
    const std::optional<std::string> path = sysfs.follow(link);
    if (!path) continue;
    for (const int port : sysfs.list_numbered(link + "/ports")) {
      const std::string at = cat(link, "/ports/", port);
      if (!passes(settings.ib_hca, name, port)) continue;
      if (sysfs.parsed(at + "/state", parse_state) != kActive) {
        sysfs.report({"port-down", Severity::note, at + "/state",
                      cat("port ", port, " of ", name, " is not active, and is left out"),
                      "if it should be in use, check its cable and its switch"});
        continue;
      }
      Nic nic = make_nic(name, port, true);
      nic.mbit_per_s = sysfs.parsed(at + "/rate", parse_rate);
      nic.guid = sysfs.parsed(link + "/node_guid", parse_guid);
      found.push_back({std::move(nic), pci_above(sysfs.resolve(link + "/device").value_or(*path))});
    }
  }
  return found;
}

std::vector<Found> find_ethernet(Sysfs& sysfs, const Settings& settings) {
  constexpr int kEthernet = 1;
  constexpr int kSocketConnections = 65536;
  std::vector<Found> found;
  for (const std::string& name : sysfs.list("/sys/class/net")) {
    const std::string link = "/sys/class/net/" + name;
    if (!passes(settings.socket_ifname, name, 0) || !sysfs.follow(link)) continue;
    const std::optional<std::string> device = sysfs.resolve(link + "/device");
    if (!device || sysfs.number<int>(link + "/type").value_or(kEthernet) != kEthernet) continue;
    // Some drivers never report a state; then IFF_UP is all there is.
    const std::string state = sysfs.text(link + "/operstate").value_or("unknown");
    const bool up = state == "unknown"
                        ? (sysfs.number<unsigned>(link + "/flags", 16).value_or(0) & 1) != 0
                        : state == "up";
    if (!up) continue;

    Nic nic = make_nic(name, 0, false);
    nic.max_connections = kSocketConnections;
    if (const std::optional<int> speed = sysfs.number<int>(link + "/speed"); speed > 0)
      nic.mbit_per_s = speed;
    found.push_back({std::move(nic), pci_above(*device)});
  }
  return found;
}

Place add_adapter(const std::string& path, PciTree& tree, Machine& machine) {
  const PciIndex index = tree.add(path);
  if (!machine.pci[index].pci_class) machine.pci[index].pci_class = kEthernetClass;
  return below(machine, index);
}

void report_filter(Sysfs& sysfs, const Settings& settings, std::string_view name,
                   std::string_view directory) {
  sysfs.report({"filter-matches-nothing", Severity::warning, cite(settings, name),
                cat("this leaves no NIC of ", directory, " that is up"),
                "compare it with the names in that directory"});
}

}  // namespace

std::optional<std::uint64_t> parse_guid(std::string_view text) {
  std::string digits(text);
  std::erase(digits, ':');
  return parse_integer<std::uint64_t>(digits, 16);
}

void add_nics(Sysfs& sysfs, const Settings& settings, PciTree& tree, Machine& machine) {
  std::vector<Found> found;
  if (!settings.ib_disable) {
    found = find_rdma_ports(sysfs, settings);
    if (found.empty() && settings.ib_hca)
      report_filter(sysfs, settings, "NCCL_IB_HCA", "/sys/class/infiniband");
  }
  const bool rdma = !found.empty();
  if (!rdma) found = find_ethernet(sysfs, settings);
  if (found.size() > kMaxNics)
    throw Error("/sys/class", cat("more than the limit of ", kMaxNics, " NICs"));

  std::ranges::stable_sort(found, {}, [](const Found& port) {
    return std::tuple(!port.pci, address_in(port.pci.value_or("")), port.nic.port);
  });
  for (auto& [nic, pci] : found) {
    const std::size_t dev = machine.nics.size();
    nic.dev = Dev{static_cast<int>(dev)};
    if (!rdma) nic.guid = dev;  // As RCCL's socket plugin does.
    if (pci) {
      nic.parent = add_adapter(*pci, tree, machine);
    } else {
      nic.parent = {machine.cpus.empty() ? tree.cpu(-1) : CpuIndex{}};
    }
    machine.nics.push_back(std::move(nic));
  }
}

void add_plugin_nics(Sysfs& sysfs, const PluginNics& nics, PciTree& tree, Machine& machine) {
  for (const PluginNic& nic : nics) {
    if (const auto path = nic.address ? pci_path(sysfs, *nic.address) : std::nullopt)
      add_adapter(*path, tree, machine);
  }
  if (machine.cpus.empty()) tree.cpu(-1);
  machine = with_nics(std::move(machine), nics);
}

}  // namespace xtopo
