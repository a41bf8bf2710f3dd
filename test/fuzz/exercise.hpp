// What the fuzz targets and the fault tests do with whatever they get.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "xtopo/machine.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {

/// Runs `step`, which may refuse its input with Error. Anything else that it throws is a fault.
void tolerate(const std::function<void()>& step);

/// Takes a machine through every later stage. Throws std::logic_error if a result is unsound.
void exercise(const Machine& machine, const Settings& settings);

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace xtopo
