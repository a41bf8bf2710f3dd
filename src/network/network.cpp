#include "network/network.hpp"

#include <unordered_map>

#include "base/text.hpp"

namespace xtopo {
namespace {

/// In lower case, and without a domain. A number after a dot, as in 10.0.0.1, is not a domain.
std::string short_host_name(std::string_view name) {
  std::size_t dot = name.find('.');
  while (dot < name.size() - 1 && is_digit(name[dot + 1])) dot = name.find('.', dot + 1);
  return lower(name.substr(0, dot));
}

}  // namespace

std::vector<std::string> host_names(const Network& network) {
  return transformed(network.hosts, &Network::Host::name);
}

std::vector<std::optional<NetworkHostIndex>> find_hosts(const Network& network,
                                                        std::span<const std::string> names) {
  std::unordered_map<std::string_view, NetworkHostIndex> by_name(network.hosts.size());
  for (const NetworkHostIndex host : network.hosts.indices())
    by_name.emplace(network.hosts[host].name, host);

  // Filled at the first failed lookup. A short name that several hosts share maps to no host.
  std::unordered_map<std::string, std::optional<NetworkHostIndex>> by_short_name;
  const auto find_short = [&](std::string_view name) {
    if (by_short_name.empty()) {
      for (const NetworkHostIndex host : network.hosts.indices()) {
        const auto [entry, is_new] =
            by_short_name.emplace(short_host_name(network.hosts[host].name), host);
        if (!is_new) entry->second.reset();
      }
    }
    const auto entry = by_short_name.find(short_host_name(name));
    return entry != by_short_name.end() ? entry->second : std::nullopt;
  };

  return transformed(names, [&](const std::string& name) {
    const auto entry = by_name.find(name);
    return entry != by_name.end() ? entry->second : find_short(name);
  });
}

std::vector<Network::Host> ports_of(const Network& network, std::span<const std::string> names) {
  std::vector<Network::Host> hosts;
  for (const std::optional<NetworkHostIndex> known : find_hosts(network, names)) {
    Network::Host& host = hosts.emplace_back(Network::Host{names[hosts.size()]});
    if (known) host.ports = network.hosts[*known].ports;
  }
  return hosts;
}

std::optional<Bandwidth> line_rate(const Network::Host& host) {
  if (host.ports.empty()) return {};
  Bandwidth sum;
  for (const Network::Port& port : host.ports) {
    if (!port.rate) return {};
    sum.gb_per_s += port.rate->gb_per_s;
  }
  return sum;
}

}  // namespace xtopo
