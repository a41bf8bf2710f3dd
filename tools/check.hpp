#pragma once

#include "input.hpp"
#include "xtopo/check.hpp"

namespace xtopo::cli {

struct Examination {
  Findings findings;  ///< The most severe first.
  std::optional<OverrideReport> override_report;
};

/// Every check that applies to the input.
Examination examine(const Input& input, const std::optional<std::string>& graph_file);

}  // namespace xtopo::cli
