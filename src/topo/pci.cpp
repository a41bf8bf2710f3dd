#include "topo/pci.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace xtopo {

double parse_link_speed(std::string_view text) {
  std::string spelled = lower(text);
  std::ranges::replace(spelled, ',', '.');
  const std::size_t digit = spelled.find_first_of("0123456789");
  if (digit == std::string::npos) return 0;
  std::string_view after = std::string_view(spelled).substr(digit);
  const double value = take_real(after).value_or(0);

  const bool has_unit = trim(after).starts_with("gt");
  if (has_unit || (digit == 0 && trim(after).empty()))
    return std::ranges::count(kPcieSpeeds, value) > 0 ? value : 0;
  const bool is_generation = spelled.starts_with("gen") || spelled.starts_with("pci");
  for (std::size_t i = 0; is_generation && i < kPcieSpeeds.size(); ++i) {
    if (value == static_cast<double>(i + 1)) return kPcieSpeeds.at(i);
  }
  return 0;
}

std::string link_speed_text(double gt_per_s) {
  if (gt_per_s == 0) return "";
  const std::string value = decimal(gt_per_s);
  return cat(value, value.find('.') == std::string::npos ? ".0" : "", " GT/s PCIe");
}

}  // namespace xtopo
