#include "discover/pci_config.hpp"

namespace xtopo {
namespace {

constexpr std::size_t kExtendedStart = 0x100;
constexpr std::uint16_t kAcsCapability = 0x000d;
constexpr std::size_t kControlOffset = 6;

std::uint16_t word_at(std::string_view config, std::size_t at) {
  return static_cast<unsigned char>(config[at]) | static_cast<unsigned char>(config[at + 1]) << 8;
}

}  // namespace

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

std::optional<bool> acs_redirects(std::string_view config) {
  // P2P request redirect, completion redirect, and egress control.
  constexpr std::uint16_t kRedirects = 0x04 | 0x08 | 0x20;
  const std::optional<std::uint16_t> control = acs_control(config);
  return control ? std::optional((*control & kRedirects) != 0) : std::nullopt;
}

std::string with_only_acs(std::string_view config) {
  std::string plain(config.size(), '\0');
  if (const std::uint16_t control = acs_control(config).value_or(0); control != 0) {
    plain[kExtendedStart] = kAcsCapability;
    plain[kExtendedStart + kControlOffset] = static_cast<char>(control);
    plain[kExtendedStart + kControlOffset + 1] = static_cast<char>(control >> 8);
  }
  return plain;
}

}  // namespace xtopo
