// No launcher is known by name. The prefix is whatever stands before the root tag, if the next line
// starts with the same, give or take its numbers: a time may be part of it.
#include "input/pasted_text.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

/// What follows `prefix` in `line`. Any run of digits matches any other.
std::optional<std::string_view> after_line_prefix(std::string_view line, std::string_view prefix) {
  const auto drop_digits = [](std::string_view& text) {
    const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
    text.remove_prefix(count);
    return count > 0;
  };
  line = line.substr(std::min(line.find_first_not_of(' '), line.size()));
  while (!prefix.empty()) {
    if (drop_digits(prefix)) {
      if (!drop_digits(line)) return {};
    } else if (line.starts_with(prefix.front())) {
      line.remove_prefix(1);
      prefix.remove_prefix(1);
    } else {
      return {};
    }
  }
  return line;
}

}  // namespace

std::size_t find_root_tag(std::string_view text, std::string_view root, std::size_t from) {
  const std::string tag = cat('<', root);
  for (std::size_t at = from; (at = text.find(tag, at)) != std::string_view::npos; ++at) {
    if (text.substr(at + tag.size(), 1).find_first_of("> \t\r\n") == 0) return at;
  }
  return std::string_view::npos;
}

std::string only_element(std::string_view text, std::string_view root) {
  const std::string end_tag = cat("</", root, '>');
  const std::size_t tag = find_root_tag(text, root);
  const std::size_t end = text.find(end_tag, tag);
  if (end == std::string_view::npos) return {};
  const std::size_t start = text.rfind('\n', tag) + 1;
  return std::string(std::ranges::count(text.substr(0, start), '\n'), '\n')
      .append(text, start, end + end_tag.size() - start);
}

std::string without_line_prefixes(std::string text, std::string_view root,
                                  const std::string& name) {
  const std::string_view all = text;
  const std::size_t tag = find_root_tag(all, root);
  if (tag == std::string_view::npos) return text;
  const std::size_t start = all.rfind('\n', tag) + 1;
  std::string_view prefix = trim(all.substr(start, tag - start));
  if (prefix.starts_with(kByteOrderMark)) prefix.remove_prefix(kByteOrderMark.size());
  std::string_view rest = all.substr(tag);
  take_line(rest);
  if (prefix.empty() || prefix.starts_with("<!--") || !after_line_prefix(trim(rest), prefix))
    return text;

  const auto lines_before = [&](std::size_t offset) {
    return static_cast<std::size_t>(std::ranges::count(all.substr(0, offset), '\n'));
  };
  if (const std::size_t second = find_root_tag(all, root, tag + 1); second != std::string::npos)
    throw Error(cat(name, ':', lines_before(second) + 1),
                cat("a second <", root, "> starts here, so several processes printed a file; keep ",
                    "the lines of one, such as those that start with ", quote(prefix)));

  const std::string end_tag = cat("</", root, '>');
  std::string bare(lines_before(tag), '\n');
  for (rest = all.substr(tag); !rest.empty();) {
    const std::string_view line = take_line(rest);
    bare += after_line_prefix(line, prefix).value_or(line);
    bare += '\n';
    if (line.find(end_tag) != std::string_view::npos) break;
  }
  return bare;
}

}  // namespace xtopo
