// `xtopo show`
#pragma once

#include "input/cpu_layout.hpp"
#include "input/input.hpp"
#include "render/style.hpp"
#include "xtopo/paths.hpp"

namespace xtopo {

struct ShowReport {
  const LoadedHost& input;
  const Paths& paths;
  CpuLayout layout;
  std::string sample;  ///< A bundled file to suggest if the machine has no GPU.
};
std::string to_text(const ShowReport& report, const Style& style);
std::string to_json(const ShowReport& report);

/// The NICs in `paths` that a GPU of the input would use. Empty if the GPU is not visible.
std::vector<NicIndex> nics_of(const Paths& paths, const Gpu& gpu);

}  // namespace xtopo
