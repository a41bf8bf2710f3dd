// What a GPU is, from the product catalogue and its driver. An empty optional is not known.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "xtopo/machine.hpp"

namespace xtopo {

/// In bytes.
struct Memory {
  std::optional<std::uint64_t> physical;     ///< Of the whole GPU.
  std::optional<std::uint64_t> addressable;  ///< Physical / NPS, whatever the compute mode.
  std::optional<std::uint64_t> allocatable;  ///< The driver's quota.
};

struct Hardware {
  std::optional<std::string> product;         ///< The catalogue's name, or else the board's own.
  std::optional<Bandwidth> memory_bandwidth;  ///< The whole GPU's peak.
  Memory memory;
};

Hardware hardware_of(const Machine& machine, const Gpu& gpu);

}  // namespace xtopo
