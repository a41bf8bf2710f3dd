#pragma once

#include "output.hpp"
#include "xtopo/paths.hpp"

namespace xtopo::cli {

std::string show_text(const Input& input, const Paths& paths, const Style& style);

/// The NICs that a GPU would use. It has none if it is not visible.
std::vector<const Nic*> nics_of(const Paths& paths, const Gpu& gpu);

}  // namespace xtopo::cli
