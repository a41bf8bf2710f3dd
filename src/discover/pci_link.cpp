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

constexpr std::size_t kExtendedStart = 0x100;
constexpr std::uint16_t kAcsCapability = 0x000d;
constexpr std::size_t kControlOffset = 6;

/// A read of a device that has left the bus gives all ones, which no class code is. The ids are no
/// evidence, since those of a virtual function read so too.
constexpr std::size_t kClassOffset = 8;
constexpr std::string_view kNoAnswer = "\xff\xff\xff\xff";

bool is_silent(std::string_view config) {
  return config.size() > kClassOffset && config.substr(kClassOffset).starts_with(kNoAnswer);
}

std::uint16_t word_at(std::string_view config, std::size_t at) {
  return static_cast<unsigned char>(config[at]) | static_cast<unsigned char>(config[at + 1]) << 8;
}

/// The ACS control register; 0 if the device has none. Empty if `config` is cut short.
std::optional<std::uint16_t> acs_control(std::string_view config) {
  if (config.size() < kExtendedStart) return {};
  // Each capability starts with its id and the offset of the next. A bad list could loop.
  std::size_t at = kExtendedStart;
  for (std::size_t seen = 0;
       at >= kExtendedStart && at + 8 <= config.size() && seen < config.size(); ++seen) {
    if (word_at(config, at) == kAcsCapability) return word_at(config, at + kControlOffset);
    at = word_at(config, at + 2) >> 4;
  }
  return 0;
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

double read_speed(Sysfs& sysfs, const std::string& path, std::string_view which) {
  return sysfs.parsed(cat(path, '/', which, "_link_speed"), parse_speed).value_or(0);
}

bool has_left_the_bus(Sysfs& sysfs, const std::string& path) {
  // The kernel prints six bits of the link's status register. Reading `config` is slower.
  return trim(sysfs.read(path + "/current_link_width").text) == "63" &&
         is_silent(sysfs.read(path + "/config").text);
}

PciLink read_capability(Sysfs& sysfs, const std::string& path) {
  PciLink link;
  for (const std::string& end : {path, port_above(path)}) {
    link.width = lower_known(link.width, read_width(sysfs, end, "max"));
    link.gt_per_s = lower_known(link.gt_per_s, read_speed(sysfs, end, "max"));
  }
  return link;
}

std::optional<bool> acs_redirects(std::string_view config) {
  // P2P request redirect, completion redirect, and egress control.
  constexpr std::uint16_t kRedirects = 0x04 | 0x08 | 0x20;
  const std::optional<std::uint16_t> control = acs_control(config);
  return control ? std::optional((*control & kRedirects) != 0) : std::nullopt;
}

std::string with_only_acs(std::string_view config) {
  std::string plain(config.size(), '\0');
  if (is_silent(config)) return plain.replace(kClassOffset, kNoAnswer.size(), kNoAnswer);
  if (const std::uint16_t control = acs_control(config).value_or(0); control != 0) {
    plain[kExtendedStart] = kAcsCapability;
    plain[kExtendedStart + kControlOffset] = static_cast<char>(control);
    plain[kExtendedStart + kControlOffset + 1] = static_cast<char>(control >> 8);
  }
  return plain;
}

}  // namespace xtopo
