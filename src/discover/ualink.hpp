#pragma once

#include <array>

#include "discover/sysfs.hpp"
#include "xtopo/machine.hpp"

namespace xtopo {

/// A pod's UUID as RCCL holds it: bytes 0-7 and 8-15, each little-endian.
using PodId = std::array<std::uint64_t, 2>;
std::optional<PodId> parse_pod_id(std::string_view text);

/// Reads a GPU's `ualink` directory. Empty unless the fabric is ready or active.
std::optional<Fabric> read_fabric(Sysfs& sysfs, const std::string& path);

}  // namespace xtopo
