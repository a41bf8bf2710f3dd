// Network interfaces: those that carry sockets, and those of Slingshot.
#include <algorithm>
#include <array>
#include <set>

#include "base/limits.hpp"
#include "base/lists.hpp"
#include "discover/ports.hpp"

namespace xtopo {
namespace {

constexpr std::string_view kInterfaces = "/sys/class/net/";

bool is_up(Sysfs& sysfs, const std::string& name) {
  const std::string at = cat(kInterfaces, name);
  if (!sysfs.is_directory(at)) return false;  // Such as bonding_masters.
  // Some drivers never report a state; then IFF_UP is all there is.
  const std::string state = sysfs.text(at + "/operstate").value_or("unknown");
  return state == "unknown" ? (sysfs.number<unsigned>(at + "/flags", 16).value_or(0) & 1) != 0
                            : state == "up";
}

FoundPort read_interface(Sysfs& sysfs, const std::string& name, int port, LinkLayer layer) {
  FoundPort found{make_nic(name, port, layer)};
  // An interface with no speed of its own fails the read with EINVAL, which is no fault.
  const std::string file = cat(kInterfaces, name, "/speed");
  if (sysfs.read(file).error != std::errc::invalid_argument)
    found.nic.mbit_per_s = sysfs.number<int>(file);
  if (found.nic.mbit_per_s <= 0) found.nic.mbit_per_s.reset();
  found.function = found.adapter =
      pci_above(sysfs.resolve(cat(kInterfaces, name, "/device")).value_or(""));
  return found;
}

/// The members of a bond or bridge, or the interface under a VLAN.
std::set<std::string> lower_interfaces(Sysfs& sysfs, const std::string& name) {
  constexpr std::string_view kLower = "lower_";
  const std::string members = sysfs.read(cat(kInterfaces, name, "/bonding/slaves")).text;
  std::set<std::string> lower;
  for (const std::string_view member : words(members)) lower.emplace(member);
  for (const std::string& entry : sysfs.list(cat(kInterfaces, name))) {
    if (entry.starts_with(kLower) && sysfs.exists(cat(kInterfaces, name, '/', entry)))
      lower.insert(entry.substr(kLower.size()));
  }
  return lower;
}

/// The interfaces with hardware behind them that traffic on this one leaves by.
std::set<std::string> wires_under(Sysfs& sysfs, const std::string& name) {
  std::set<std::string> wires;
  std::set<std::string> seen = {name};
  for (std::vector<std::string> pending = {name}; !pending.empty();) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    if (sysfs.exists(cat(kInterfaces, next, "/device"))) {
      wires.insert(next);
      continue;
    }
    for (const std::string& lower : lower_interfaces(sysfs, next)) {
      if (seen.insert(lower).second) pending.push_back(lower);
    }
  }
  return wires;
}

/// Those that are up and have an address. A member of a bond or bridge has none.
std::vector<std::string> interfaces_with_addresses(Sysfs& sysfs) {
  auto names = filtered(sysfs.list(std::string(kInterfaces)), [&](const std::string& name) {
    return sysfs.follow(cat(kInterfaces, name)) && is_up(sysfs, name);
  });

  std::set<std::string> members;
  for (const std::string& name : names) {
    if (sysfs.exists(cat(kInterfaces, name, "/master/ifindex"))) members.insert(name);
    if (sysfs.exists(cat(kInterfaces, name, "/bonding")))
      members.merge(lower_interfaces(sysfs, name));
  }
  // sysfs has no addresses, but these tables name each interface that has one.
  const std::string tables = sysfs.read("/proc/net/route", kMaxFileBytes).text +
                             sysfs.read("/proc/net/if_inet6", kMaxFileBytes).text;
  const std::vector<std::string_view> listed = words(tables);
  const std::set<std::string_view> with_addresses(listed.begin(), listed.end());
  std::erase_if(names, [&](const std::string& name) {
    return members.contains(name) ||
           (!tables.empty() && name != "lo" && !with_addresses.contains(name));
  });
  return names;
}

/// Keeps one interface for each wire, and those with no wire only if `wanted` or nothing else is.
std::vector<std::string> one_for_each_wire(Sysfs& sysfs, std::vector<std::string> names,
                                           bool wanted) {
  std::ranges::stable_partition(names, [&](const std::string& name) {
    return sysfs.exists(cat(kInterfaces, name, "/device"));
  });
  std::vector<std::string> kept;
  std::set<std::string> taken;
  for (const std::string& name : names) {
    std::set<std::string> wires = wires_under(sysfs, name);
    const bool keep = wires.empty() ? wanted : std::ranges::none_of(wires, [&](const auto& wire) {
      return taken.contains(wire);
    });
    if (!keep) continue;
    taken.merge(wires);
    kept.push_back(name);
  }
  if (kept.empty() && !names.empty()) kept.push_back(names.front());
  return kept;
}

}  // namespace

FoundPorts find_slingshot_ports(Sysfs& sysfs) {
  using Ids = std::pair<std::optional<std::uint16_t>, std::optional<std::uint16_t>>;
  constexpr std::array<Ids, 2> kCassini = {{{0x17db, 0x0501}, {0x1590, 0x0371}}};  // 1 and 2.
  FoundPorts found;
  for (const std::string& name : sysfs.list(std::string(kInterfaces))) {
    const std::string device = cat(kInterfaces, name, "/device");
    const Ids ids{sysfs.number<std::uint16_t>(device + "/vendor", 16),
                  sysfs.number<std::uint16_t>(device + "/device", 16)};
    if (std::ranges::count(kCassini, ids) == 0 || !is_up(sysfs, name)) continue;
    found.push_back(read_interface(sysfs, name, 1, LinkLayer::slingshot));
    // The plugin goes by the name of the RDMA device.
    for (const int number : sysfs.list_numbered(device + "/cxi", "cxi")) {
      if (sysfs.exists(cat(device, "/cxi/cxi", number))) found.back().nic.name = cat("cxi", number);
    }
  }
  return found;
}

FoundPorts find_socket_ports(Sysfs& sysfs, const Settings& settings) {
  constexpr std::size_t kMostInterfaces = 16;  // As in RCCL, like the next two.
  constexpr int kSocketConnections = 65536;
  const bool is_chosen = settings.socket_ifname && settings.socket_ifname->size() > 1;
  // RCCL's order of choice, less the loopback interface, which reaches no other host.
  const std::vector<std::string_view> filters =
      is_chosen ? std::vector<std::string_view>{*settings.socket_ifname}
                : std::vector<std::string_view>{"ib", "^docker,lo,virbr", "docker", "virbr"};

  const std::vector<std::string> candidates = interfaces_with_addresses(sysfs);
  FoundPorts found;
  for (const std::string_view filter : filters) {
    auto names = filtered(candidates, [&](auto& name) { return passes_filter(filter, name); });
    for (const std::string& name :
         one_for_each_wire(sysfs, std::move(names), is_chosen && !filter.starts_with('^'))) {
      if (found.size() == kMostInterfaces) break;
      found.push_back(read_interface(sysfs, name, 0, LinkLayer::socket));
      found.back().nic.max_connections = kSocketConnections;
    }
    if (!found.empty()) break;
  }
  return found;
}

}  // namespace xtopo
