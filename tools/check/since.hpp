// `xtopo check --since`: a machine against an earlier capture of it.
#pragma once

#include "input/input.hpp"

namespace xtopo {

/// What has changed, and which error counters have grown. Throws Error if `capture` cannot be read,
/// or it or the input is a file that shows no running system.
Findings changes_since(const Input& now, const std::string& capture,
                       std::shared_ptr<InputFiles> files_read);

}  // namespace xtopo
