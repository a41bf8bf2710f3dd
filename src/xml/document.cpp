#include "xml/document.hpp"

#include <algorithm>
#include <sstream>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

std::size_t occurrences(std::string_view text, char letter) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(letter, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

/// pugixml parses UTF-16, UTF-32 and Latin-1 itself, but its offsets refer to a UTF-8 copy that it
/// keeps private. Line numbers need the same copy.
std::string transcode(std::string_view text, pugi::xml_encoding encoding) {
  const bool is_utf16 = encoding == pugi::encoding_utf16_le || encoding == pugi::encoding_utf16_be;
  const bool is_big = encoding == pugi::encoding_utf16_be || encoding == pugi::encoding_utf32_be;
  const std::size_t width = encoding == pugi::encoding_latin1 ? 1 : is_utf16 ? 2 : 4;
  std::wstring letters;
  for (; text.size() >= width; text.remove_prefix(width)) {
    std::uint32_t unit = 0;
    for (std::size_t i = 0; i < width; ++i)
      unit = unit << 8 | static_cast<unsigned char>(text[is_big ? i : width - 1 - i]);
    if (is_utf16 && unit >> 10 == 0x37 && !letters.empty() && letters.back() >> 10 == 0x36) {
      unit = 0x10000 + ((letters.back() & 0x3ff) << 10 | (unit & 0x3ff));  // A surrogate pair.
      letters.pop_back();
    }
    letters += static_cast<wchar_t>(unit);
  }
  return pugi::as_utf8(letters);
}

}  // namespace

Document::Document(std::string_view text, std::string file, std::string_view root_name)
    : file_(std::move(file)), text_(text) {
  require_file_size(text.size(), file_);
  // Counted before parsing, because the tree is many times larger than its text.
  if (text.size() > kMaxElements) {
    require_within(occurrences(text, '<'), kMaxElements, "tags", file_);
    require_within(occurrences(text, '='), kMaxFileAttributes, "attributes", file_);
  }

  const pugi::xml_parse_result result = xml_.load_buffer(text.data(), text.size());
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (result.encoding != pugi::encoding_utf8) {
    converted_ = transcode(text, result.encoding);
    text_ = converted_;
  }
  if (text_.find('\n') == std::string_view::npos) line_end_ = '\r';
  if (result.status == pugi::status_no_document_element) {
    throw Error(cat(file_, ":1"), trim(text_).empty() ? "the file is empty" : "this is not XML");
  }
  if (!result) {
    const std::size_t offset = std::min<std::size_t>(result.offset, text_.size());
    const std::string_view rest = trim(text_.substr(offset));
    const bool truncated = rest.size() <= 1 || rest.find('>') == std::string_view::npos;
    throw Error(cat(file_, ':', line_at(result.offset)),
                cat("malformed XML: ", lower(result.description()),
                    truncated ? "; the file ends too soon" : ""));
  }

  const std::string_view name = root().name();
  if (name != root_name) {
    const std::string_view what = name == "graphs"   ? "this is a graph file"
                                  : name == "system" ? "this is a topology file"
                                                     : "this is another kind of XML";
    fail(root(), cat(what, ": its root is ", quote(name), ", not <", root_name, '>'));
  }
  if (const pugi::xml_node second = root().next_sibling()) {
    fail(second, cat("there is more content after the end of <", root_name, '>'));
  }
}

std::string Document::where(pugi::xml_node node) { return cat(file_, ':', line_of(node)); }

void Document::fail(pugi::xml_node node, std::string_view cause) {
  throw Error(where(node), cause);
}

int Document::line_at(std::ptrdiff_t offset) {
  const std::size_t end = std::min<std::size_t>(std::max<std::ptrdiff_t>(offset, 0), text_.size());
  const auto [first, last] = std::minmax(counted_to_, end);
  const auto lines = static_cast<int>(occurrences(text_.substr(first, last - first), line_end_));
  line_ += end < counted_to_ ? -lines : lines;
  counted_to_ = end;
  return line_;
}

std::string as_utf8(std::string_view text) {
  const pugi::xml_encoding encoding =
      pugi::xml_document().load_buffer(text.data(), text.size()).encoding;
  return encoding == pugi::encoding_utf8 ? std::string(text) : transcode(text, encoding);
}

void add_attribute(pugi::xml_node node, const char* name, const std::string& value) {
  if (!node.append_attribute(name).set_value(value.c_str())) throw std::bad_alloc();
}

std::string text_for_rccl(const pugi::xml_document& xml) {
  std::ostringstream out;
  out.exceptions(std::ios::badbit);
  xml.save(out, "  ", pugi::format_indent | pugi::format_no_declaration);
  // pugixml escapes a line end in a value, so only the end of an empty element matches.
  std::string text;
  std::string_view rest = out.view();
  for (std::size_t space = 0; (space = rest.find(" />\n")) != std::string_view::npos;) {
    text += rest.substr(0, space);
    rest.remove_prefix(space + 1);
  }
  text += rest;
  return text;
}

}  // namespace xtopo
