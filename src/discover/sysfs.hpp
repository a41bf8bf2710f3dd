// Reading values from a FileSource: follows links, parses, and reports each file that is there but
// cannot be used. A file that is absent is no fault, since what exists depends on the kernel.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "xtopo/file_source.hpp"
#include "xtopo/finding.hpp"

namespace xtopo {

/// How much discovery reads.
enum class Detail {
  full,
  for_planning,  ///< Nothing that only describes a GPU, such as its memory, name and driver.
};

class Sysfs {
 public:
  static constexpr std::size_t kPage = 4096;  ///< The most that a sysfs attribute holds.

  Sysfs(const FileSource& files, Findings& findings, Detail detail = Detail::full)
      : files_(files), findings_(findings), detail_(detail) {}

  [[nodiscard]] bool wants_all() const { return detail_ == Detail::full; }

  /// The path with no links in it. Empty if nothing is there, or the links dangle or loop.
  std::optional<std::string> resolve(const std::string& path);
  /// Like resolve, for a link that a listing showed: reports it if it leads nowhere.
  std::optional<std::string> follow(const std::string& link);
  bool exists(const std::string& path) { return resolve(path).has_value(); }

  bool is_directory(const std::string& path) {
    const std::optional<std::string> real = resolve(path);
    return real && files_.entry(*real).kind == FileEntry::Kind::directory;
  }
  /// Sorted.
  std::vector<std::string> list(const std::string& path);
  /// The numbers N, ascending, for which `path` has an entry `prefix` + N.
  std::vector<int> list_numbered(const std::string& path, std::string_view prefix = "");

  /// The error that opening a device node would give.
  std::errc device_access(const std::string& path);
  /// Reports nothing.
  FileContents read(const std::string& path, std::size_t limit = kPage);

  /// `parse` takes the trimmed text, and returns an empty optional if it makes no sense.
  auto parsed(const std::string& path, auto parse) -> decltype(parse("")) {
    const FileContents contents = read(path);
    if (contents.error == std::errc::no_such_file_or_directory) return {};
    decltype(parse("")) value;
    if (contents.error == std::errc{}) value = parse(trim(contents.text));
    if (!value) report_unusable(path, contents, Severity::note);
    return value;
  }

  /// One printable line.
  std::optional<std::string> text(const std::string& path);

  template <std::integral T>
  std::optional<T> number(const std::string& path, int base = 10) {
    return parsed(path, [base](std::string_view text) { return parse_integer<T>(text, base); });
  }

  /// Keeps one finding for each id and place. `device` is the PCI device at fault.
  void report(Finding finding, std::optional<PciAddress> device = {});
  void report_unusable(const std::string& path, const FileContents& contents, Severity severity);

 private:
  const std::optional<std::string>& directory_of(const std::string& path);
  std::optional<std::string> walk(std::string from, std::string_view path, int& links_left);

  const FileSource& files_;
  Findings& findings_;
  Detail detail_;
  std::set<std::string> reported_;
  /// From a name in a link-free directory to where it leads.
  std::unordered_map<std::string, std::optional<std::string>> steps_;
  /// From any path of a directory to its link-free one.
  std::unordered_map<std::string, std::optional<std::string>> directories_;
};

/// What follows the last slash.
inline std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}
/// What precedes it. The root is "".
inline std::string parent_path(std::string_view path) {
  return std::string(path.substr(0, path.empty() ? 0 : path.rfind('/')));
}

}  // namespace xtopo
