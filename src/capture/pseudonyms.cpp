#include "capture/pseudonyms.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace xtopo {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";

}  // namespace

std::string Pseudonyms::digits(std::string_view hex_digits) {
  const std::string original = lower(hex_digits);
  std::string replaced;
  for (std::size_t i = 0; i < original.size(); ++i) {
    auto shift = shift_after_.find(original.substr(0, i));
    if (shift == shift_after_.end())
      shift = shift_after_.emplace(original.substr(0, i), random_() % 16).first;
    replaced += kHexDigits[(kHexDigits.find(original[i]) + shift->second) % 16];
  }
  return replaced;
}

std::uint64_t Pseudonyms::number(std::uint64_t id) {
  return id == 0 ? 0 : parse_integer<std::uint64_t>(digits(bare_hex(id, 16)), 16).value_or(0);
}

std::string Pseudonyms::names(std::string_view text) {
  // udev's and rdma-core's naming schemes, and the ROCm runtimes'.
  constexpr auto kPrefixes = std::to_array<std::string_view>(
      {"enx", "wlx", "wwx", "ibx", "opx", "iwx", "rocex", "rdmax", "gpu-"});
  constexpr std::size_t kLongestId = 40;
  const std::string folded = lower(text);
  std::string out(text);
  for (const std::string_view prefix : kPrefixes) {
    for (std::size_t at = 0; (at = folded.find(prefix, at)) != std::string::npos;) {
      at += prefix.size();
      const std::size_t length = std::min(
          std::min(folded.find_first_not_of(kHexDigits, at), folded.size()) - at, kLongestId);
      out.replace(at, length, digits(folded.substr(at, length)));
    }
  }
  return out;
}

}  // namespace xtopo
