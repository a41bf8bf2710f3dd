// A parsed XML file that can say which line anything is on.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace xtopo {

class Document {
 public:
  /// Throws Error if `text` is not well-formed, or its root is not `<root_name>`. `text` must
  /// outlive the document.
  Document(std::string_view text, std::string file, std::string_view root_name);

  [[nodiscard]] pugi::xml_node root() const { return xml_.document_element(); }
  /// Quick if nodes are asked for in document order.
  int line_of(pugi::xml_node node) { return line_at(node.offset_debug()); }
  /// "file:line".
  std::string where(pugi::xml_node node);
  /// Throws Error with the line of `node`.
  [[noreturn]] void fail(pugi::xml_node node, std::string_view cause);

 private:
  int line_at(std::ptrdiff_t offset);

  std::string file_;
  std::string converted_;  ///< Backs `text_` if the file is not UTF-8.
  std::string_view text_;
  pugi::xml_document xml_;
  std::size_t counted_to_ = 0;
  int line_ = 1;
  char line_end_ = '\n';
};

/// An XML file's text as UTF-8, whatever encoding it was saved in.
std::string as_utf8(std::string_view text);

/// Unlike pugixml's own call, this throws std::bad_alloc if memory runs out.
void add_attribute(pugi::xml_node node, const char* name, const std::string& value);

/// The document in the layout that RCCL's parser needs: no declaration, two spaces a level, and no
/// space before "/>".
std::string text_for_rccl(const pugi::xml_document& xml);

}  // namespace xtopo
