#pragma once

#include "xtopo/machine.hpp"

namespace xtopo {

/// Stands for a dev that the file does not give, until settle_numbering has run.
inline constexpr Dev kNoDev{-1};

/// Makes the identities in a freshly read file unique, and reports those that were not.
void settle_numbering(Machine& machine);

}  // namespace xtopo
