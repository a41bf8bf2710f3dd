#include "capture/pseudonyms.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace xtopo {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr std::size_t kMacDigits = 12;
constexpr std::size_t kLongestId = 40;

}  // namespace

std::string Pseudonyms::digits(std::string_view hex_digits) {
  const std::string original = lower(hex_digits);
  std::string replaced;
  for (std::size_t i = 0; i < original.size(); ++i) {
    const auto [shift, is_new] = shift_after_.try_emplace(original.substr(0, i));
    if (is_new) shift->second = random_() % 16;
    replaced += kHexDigits[(kHexDigits.find(original[i]) + shift->second) % 16];
  }
  return replaced;
}

std::uint64_t Pseudonyms::number(std::uint64_t id) {
  return id == 0 ? 0 : parse_integer<std::uint64_t>(digits(bare_hex(id, 16)), 16).value_or(0);
}

std::string Pseudonyms::host(std::string_view name) {
  return "host-" + bare_hex(number(hash_text(trim(name))), 16);
}

std::string Pseudonyms::ids(std::string_view text) {
  const std::string folded = lower(text);
  const auto run_at = [](const std::string& word, std::size_t at) {
    return std::min(word.find_first_not_of(kHexDigits, at), word.size()) - at;
  };
  std::string out(text);
  for (std::size_t at = 0; (at = folded.find_first_of(kHexDigits, at)) != std::string::npos;) {
    const std::size_t length = std::min(run_at(folded, at), kLongestId);
    const std::size_t word = folded.find_last_of(",=^/ ", at) + 1;
    const std::string start = folded.substr(word, at + length - word);
    const auto known = known_names.lower_bound(start);
    const bool starts_an_id = known != known_names.end() && known->starts_with(start) &&
                              run_at(*known, at - word) >= kMacDigits;
    if (length >= kMacDigits || starts_an_id)
      out.replace(at, length, digits(folded.substr(at, length)));
    at += length;
  }
  return out;
}

std::string Pseudonyms::names(std::string_view text) {
  constexpr std::size_t kShortestHost = 4;  // A shorter name is part of too many words.
  std::string out = ids(text);
  if (own_host.size() < kShortestHost) return out;
  const std::string stand_in = host(own_host);
  for (std::size_t at = 0; (at = out.find(own_host, at)) != std::string::npos;
       at += stand_in.size())
    out.replace(at, own_host.size(), stand_in);
  return out;
}

}  // namespace xtopo
