#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#pragma GCC visibility push(default)
namespace xtopo {

/// RCCL's path types, best first.
enum class PathClass : std::uint8_t {
  loc,   ///< The same device.
  xgmi,  ///< XGMI or NVLink: direct, or through a GPU switch or pod fabric.
  nvb,   ///< XGMI through one other GPU.
  c2c,   ///< A coherent link to the CPU.
  pix,   ///< One PCI switch.
  pxb,   ///< Several PCI switches.
  p2c,   ///< C2C, then PCIe to a NIC of that CPU.
  pxn,   ///< A NIC through a peer GPU. A plan's hop may have this class, but no path has.
  phb,   ///< Through a CPU.
  sys,   ///< Between CPUs.
  net,   ///< Over the network only.
  dis,   ///< No path.
};

std::string_view to_string(PathClass path_class);
/// Takes the names that to_string gives, and "NVL" for XGMI.
std::optional<PathClass> parse_path_class(std::string_view name);

}  // namespace xtopo
#pragma GCC visibility pop
