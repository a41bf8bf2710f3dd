#include "discover/pci_link.hpp"

#include <algorithm>

#include "discover/pci_tree.hpp"
#include "topo/pci.hpp"

namespace xtopo {
namespace {

template <typename T>
T lower_known(T a, T b) {
  return a == 0 || b == 0 ? std::max(a, b) : std::min(a, b);
}

std::optional<double> parse_speed(std::string_view text) {
  const double speed = parse_link_speed(text);
  if (speed == 0 && !text.starts_with("Unknown")) return {};
  return speed;
}

}  // namespace

std::string port_above(const std::string& path) {
  return address_in(parent_path(path)) ? parent_path(path) : path;
}

int read_width(Sysfs& sysfs, const std::string& path, std::string_view which) {
  constexpr int kWidest = 32;  // A device with no link, such as a virtual function, may read 255.
  const int width = sysfs.number<std::uint8_t>(cat(path, '/', which, "_link_width")).value_or(0);
  return width > kWidest ? 0 : width;
}

PciLink read_link(Sysfs& sysfs, const std::string& path, std::string_view which) {
  PciLink link;
  for (const std::string& end : {path, port_above(path)}) {
    link.width = lower_known(link.width, read_width(sysfs, end, which));
    link.gt_per_s = lower_known(
        link.gt_per_s, sysfs.parsed(cat(end, '/', which, "_link_speed"), parse_speed).value_or(0));
  }
  return link;
}

}  // namespace xtopo
