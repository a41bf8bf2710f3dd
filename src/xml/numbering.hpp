#pragma once

#include "xtopo/machine.hpp"

namespace xtopo {

/// Stands for a dev that the file does not give, until make_ids_unique has run.
inline constexpr Dev kNoDev{-1};

/// Makes the identities in a freshly read file unique, and reports those that were not.
void make_ids_unique(Machine& machine);

}  // namespace xtopo
