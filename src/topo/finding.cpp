#include "xtopo/finding.hpp"

#include <algorithm>
#include <array>
#include <locale>

#include "topo/text.hpp"

namespace xtopo {
namespace {

/// The length of the printable character that starts `text`, or 0 if there is none.
std::size_t printable_length(std::string_view text) {
  if (text.front() >= ' ' && text.front() <= '~') return 1;

  const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::u8string bytes(text.begin(), text.begin() + std::min<std::size_t>(text.size(), 4));
  std::mbstate_t state{};
  const char8_t* next = nullptr;
  char32_t letter = 0;
  char32_t* end = nullptr;
  utf8.in(state, bytes.data(), bytes.data() + bytes.size(), next, &letter, &letter + 1, end);

  const bool control = letter < 0xa0;
  const bool barred_from_xml =
      (letter >= 0xd800 && letter <= 0xdfff) || letter == 0xfffe || letter == 0xffff;
  const bool reorders =
      (letter >= 0x202a && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
  return control || barred_from_xml || reorders ? 0 : next - bytes.data();
}

}  // namespace

Error::Error(std::string_view where, std::string_view cause)
    : std::runtime_error(printable(cat(where, ": ", cause))) {}

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> kNames = {"note", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(severity));
}

std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length == 1) {
      out += text.front();
    } else if (length > 1) {
      out += text.substr(0, length);
    } else {
      out += cat('\\', hex(static_cast<unsigned char>(text.front()), 2).substr(1));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

}  // namespace xtopo
