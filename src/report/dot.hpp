#pragma once

#include <span>
#include <string>

#include "xtopo/plan.hpp"

namespace xtopo {

/// A drawing in Graphviz's language. Warnings and errors are shown in red, and `rings` as arrows.
std::string to_dot(const Paths& paths, const Findings& findings, std::span<const Channel> rings);

/// Runs Graphviz's `dot`. `format` is "svg" or "png". Throws Error if it is not installed, or
/// fails.
std::string render_dot(const std::string& dot, const std::string& format);

}  // namespace xtopo
