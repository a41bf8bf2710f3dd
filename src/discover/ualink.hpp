#pragma once

#include "discover/sysfs.hpp"
#include "xtopo/machine.hpp"

namespace xtopo {

/// Reads a GPU's `ualink` directory. Empty unless the fabric is ready or active.
std::optional<Fabric> read_fabric(Sysfs& sysfs, const std::string& path);

}  // namespace xtopo
