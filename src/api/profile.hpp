// All that a rank sends to the others of its domain, to and from bytes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "xtopo/machine.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {

struct Profile {
  Machine description;
  Assignments rules;  ///< Every rank of a domain plans for itself, so these must agree.
};

std::vector<std::byte> encode(Profile profile);
/// Only for what this release's encode() gave.
Profile decode(std::span<const std::byte> bytes);

/// Throws Error, naming both ranks and the setting, if their rules differ.
void require_same_rules(const Profile& first, const Profile& second);

}  // namespace xtopo
