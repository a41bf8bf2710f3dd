// All that a rank sends to the others of its domain, to and from bytes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "xtopo/machine.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {

/// Raise this whenever the bytes of any gather change their meaning.
inline constexpr int kWireFormat = 2;

struct RankDescription {
  Machine machine;  ///< From describe(), with the GPU's rank in the job.
  /// Every rank of a domain plans for itself, so these must agree.
  Assignments planning_settings;
};

std::vector<std::byte> encode(RankDescription description);
/// Empty unless the bytes describe one GPU that has a rank, in a valid tree.
std::optional<RankDescription> decode(std::span<const std::byte> bytes);

}  // namespace xtopo
