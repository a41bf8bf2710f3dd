// The functions of text.hpp that need to know Unicode. ICU does the decoding.
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "base/text.hpp"

namespace xtopo {
namespace {

bool is_plain_ascii(char letter) { return letter >= ' ' && letter <= '~'; }

/// The length in bytes of the printable character that starts `text`, or 0 if there is none.
std::size_t printable_length(std::string_view text) {
  if (is_plain_ascii(text.front())) return 1;
  const int available = static_cast<int>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  int length = 0;
  UChar32 letter = 0;
  U8_NEXT(text, length, available, letter);  // NOLINT(bugprone-*, readability-*): ICU's macro.

  const bool control_or_invalid = letter < 0xa0;
  const bool barred_from_xml = letter == 0xfffe || letter == 0xffff;
  const bool reorders_text =
      (letter >= 0x202a && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
  return control_or_invalid || barred_from_xml || reorders_text ? 0 : length;
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, is_plain_ascii)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length > 0) {
      out += text.substr(0, length);
    } else {
      out += "\\x" + bare_hex(static_cast<unsigned char>(text.front()), 2);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::string to_utf8(std::string_view bytes, const char* encoding) {
  std::string text;
  icu::UnicodeString(bytes.data(), static_cast<int>(bytes.size()), encoding).toUTF8String(text);
  return text;
}

std::string decode_text(std::string_view bytes) {
  // Most files are ASCII, which is the same in UTF-8. UTF-7's mark is ASCII too, and starts so.
  unsigned char bits = 0;
  for (const char byte : bytes) bits |= static_cast<unsigned char>(byte);
  if (bits < 0x80 && !bytes.starts_with("+/v")) return std::string(bytes);
  int mark_length = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* const encoding = ucnv_detectUnicodeSignature(
      bytes.data(), static_cast<int>(bytes.size()), &mark_length, &status);
  return to_utf8(bytes.substr(mark_length), encoding != nullptr ? encoding : "UTF-8");
}

}  // namespace xtopo
