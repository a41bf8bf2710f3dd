// PCI Express extended configuration space, of which only root may read more than 64 bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace xtopo {

/// The ACS control register; 0 if the device has none. Empty if `config` is cut short.
std::optional<std::uint16_t> acs_control(std::string_view config);

/// Whether the port sends peer traffic up to the CPU. Empty if `config` is cut short.
std::optional<bool> acs_redirects(std::string_view config);

/// As long as `config`, with the same acs_control, and nothing else: the real one may hold a serial
/// number.
std::string with_only_acs(std::string_view config);

}  // namespace xtopo
