#include "discover/ports.hpp"

#include "discover/pci_tree.hpp"

namespace xtopo {

Nic make_nic(const std::string& name, int port, std::optional<LinkLayer> layer) {
  Nic nic;
  nic.name = printable(name);
  nic.latency_us = 0;
  nic.port = port;
  nic.link_layer = layer;
  nic.gdr = layer != LinkLayer::socket;
  nic.net = true;
  return nic;
}

bool passes_filter(std::string_view filter, std::string_view name, std::optional<int> port) {
  const bool exclude = filter.starts_with('^');
  filter.remove_prefix(exclude ? 1 : 0);
  const bool exact = filter.starts_with('=');
  filter.remove_prefix(exact ? 1 : 0);
  // As in RCCL, nothing is trimmed, and a list with no names matches everything.
  bool has_names = false;
  for (const std::string_view item : split(filter, ',')) {
    const std::vector<std::string_view> parts = split(item, ':');
    if (parts[0].empty()) continue;
    has_names = true;
    const std::optional<int> wanted =
        parts.size() > 1 ? parse_integer<int>(trim(parts[1])) : std::nullopt;
    if ((exact ? name == parts[0] : name.starts_with(parts[0])) &&
        (!port || wanted < 0 || wanted == port))
      return !exclude;
  }
  return has_names == exclude;
}

std::optional<std::string> pci_above(std::string path) {
  while (!path.empty() && !address_in(path)) path = parent_path(path);
  return path.empty() ? std::nullopt : std::optional(path);
}

std::optional<std::uint64_t> parse_guid(std::string_view text) {
  std::string digits(text);
  std::erase(digits, ':');
  return parse_integer<std::uint64_t>(digits, 16);
}

std::string_view link_local_prefix(std::string_view gid) {
  for (const std::string& prefix :
       {std::string("fe80:0000:0000:0000:"), cat(kIpv4GidPrefix, "a9fe:")}) {
    if (gid.starts_with(prefix)) return gid.substr(0, prefix.size());
  }
  return {};
}

}  // namespace xtopo
