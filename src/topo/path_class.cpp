#include "xtopo/path_class.hpp"
#include "base/text.hpp"

#include <array>

namespace xtopo {
namespace {

constexpr std::array<std::string_view, 12> kNames = {"LOC", "XGMI", "NVB", "C2C", "PIX", "PXB",
                                                     "P2C", "PXN",  "PHB", "SYS", "NET", "DIS"};

}  // namespace

std::string_view to_string(PathClass path_class) {
  return kNames.at(static_cast<std::size_t>(path_class));
}

std::optional<PathClass> parse_path_class(std::string_view name) {
  if (name == "NVL") return PathClass::xgmi;
  return enumerator_named<PathClass>(kNames, name);
}

}  // namespace xtopo
