#include "xml/values.hpp"

#include "base/text.hpp"
#include "topo/cpu_set.hpp"

namespace xtopo::values {

std::optional<double> Real::parse(std::string_view text) {
  const std::optional<double> value = take_real(text);
  if (!value || !text.empty() || *value < 0 || *value > 1e9) return {};
  return *value + 0.0;  // Turns -0 into 0.
}

std::optional<std::uint32_t> PciClass::parse(std::string_view text) {
  const std::optional<std::uint32_t> value = parse_integer<std::uint32_t>(text, 16);
  if (!value || *value > 0xffffff) return {};
  // RCCL matches classes by prefix, and lspci prints only the first four digits.
  const std::size_t digits =
      text.size() - (text.starts_with("0x") || text.starts_with("0X") ? 2 : 0);
  return digits == 2 || digits == 4 ? *value << 4 * (6 - digits) : *value;
}

std::optional<int> LinkWidth::parse(std::string_view text) {
  if (text.starts_with('x') || text.starts_with('X')) text.remove_prefix(1);
  return text.empty() ? 0 : Number<int, 0, 255>::parse(text);
}

std::optional<std::string> CpuMask::parse(std::string_view text) {
  std::string mask = lower(text);
  std::erase(mask, ' ');
  if (!mask.empty() && !is_cpu_mask(mask)) return {};
  return mask;
}

std::optional<std::string> Gcn::parse(std::string_view text) {
  if (text == "910") return "gfx90a";
  const bool bare = !text.empty() && is_digit(text.front());
  return cat(bare ? "gfx" : "", printable(lower(text)));
}

std::optional<LinkLayer> LinkLayerName::parse(std::string_view text) {
  using enum LinkLayer;
  for (const LinkLayer layer : {infiniband, roce, slingshot, socket}) {
    if (lower(text) == lower(to_string(layer))) return layer;
  }
  return {};
}

std::optional<std::uint64_t> Uuid::parse(std::string_view text) {
  if (const auto negative = parse_integer<std::int64_t>(text)) return *negative;
  return parse_integer<std::uint64_t>(text);
}

std::optional<std::optional<PciAddress>> Target::parse(std::string_view text) {
  const std::optional<PciAddress> address = PciAddress::parse(text);
  if (!address && lower(text) != kNoAddress) return {};
  return std::make_optional(address);
}

std::string Target::format(std::optional<PciAddress> value) {
  return value ? to_string(*value) : std::string(kNoAddress);
}

}  // namespace xtopo::values
