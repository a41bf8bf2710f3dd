// Text that was copied from a terminal: XML with a launcher's prefix in front of each line, and the
// output of other tools, which users give in place of a topology file or a log.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace xtopo {

/// The offset of the first `<root>` tag at or after `from`, or npos.
std::size_t find_root_tag(std::string_view text, std::string_view root, std::size_t from = 0);

/// `text` without the output before the line on which `root` starts and after the element's end.
/// Lines keep their numbers. Empty if there is no such element.
std::string only_element(std::string_view text, std::string_view root);

/// `text` without prefixes such as "[1,0]<stdout>:", and without the output around the element
/// `root`. Lines keep their numbers, and text that has no prefixes is returned as it is. Throws
/// Error, citing `name`, if several processes each printed a file.
std::string without_line_prefixes(std::string text, std::string_view root, const std::string& name);

/// Says what `text` is, and what to give instead. Empty if it may be a damaged topology file.
std::optional<std::string> describe_other_text(std::string_view text);

}  // namespace xtopo
