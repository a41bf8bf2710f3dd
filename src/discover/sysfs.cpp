#include "discover/sysfs.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {

std::optional<std::string> Sysfs::walk(std::string from, std::string_view path, int& links_left) {
  constexpr std::size_t kLongestPath = 4096;
  if (path.starts_with('/')) from.clear();
  for (const std::string_view name : split(path, '/')) {
    if (name == "..") from = parent_path(from);
    if (name.empty() || name == "." || name == "..") continue;

    std::string next = cat(from, '/', name);
    if (next.size() > kLongestPath) return {};
    auto step = steps_.find(next);
    if (step == steps_.end()) {
      const FileEntry entry = files_.entry(next);
      std::optional<std::string> target;
      if (entry.kind == FileEntry::Kind::link) {
        if (--links_left >= 0) target = walk(from, entry.target, links_left);
      } else if (entry.kind != FileEntry::Kind::missing) {
        target = next;
      }
      step = steps_.emplace(std::move(next), std::move(target)).first;
    }
    const std::optional<std::string>& target = step->second;
    if (!target) return {};
    from = *target;
  }
  return from;
}

/// Most files are read along with their neighbours, so each directory is walked to only once.
const std::optional<std::string>& Sysfs::directory_of(const std::string& path) {
  const auto [directory, is_new] = directories_.try_emplace(parent_path(path));
  std::optional<std::string>& real = directory->second;
  if (is_new) real = directory->first.empty() ? "" : resolve(directory->first);
  return real;
}

std::optional<std::string> Sysfs::resolve(const std::string& path) {
  int links_left = 40;  // As in Linux.
  const std::optional<std::string>& directory = directory_of(path);
  return directory ? walk(*directory, base_name(path), links_left) : std::nullopt;
}

std::optional<std::string> Sysfs::follow(const std::string& link) {
  std::optional<std::string> target = resolve(link);
  if (!target) {
    report({"dangling-symlink", Severity::note, link, "this link leads nowhere, and is skipped",
            "if this is a copy of sysfs, make it with `xtopo capture`"});
  }
  return target;
}

std::vector<std::string> Sysfs::list(const std::string& path) {
  const std::optional<std::string> real = resolve(path);
  std::vector<std::string> names = real ? files_.list(*real) : std::vector<std::string>{};
  require_within(names.size(), kMaxPciDevices, "entries", path);
  std::ranges::sort(names);
  return names;
}

std::vector<int> Sysfs::list_numbered(const std::string& path, std::string_view prefix) {
  std::vector<int> numbers;
  for (const std::string& name : list(path)) {
    if (!name.starts_with(prefix)) continue;
    const std::optional<int> number =
        parse_integer<int>(std::string_view(name).substr(prefix.size()));
    if (number && *number >= 0 && name == cat(prefix, *number)) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::errc Sysfs::device_access(const std::string& path) {
  const std::optional<std::string> real = resolve(path);
  return real ? files_.device_access(*real) : std::errc::no_such_file_or_directory;
}

FileContents Sysfs::read(const std::string& path, std::size_t limit) {
  const std::optional<std::string>& directory = directory_of(path);
  if (!directory) return {{}, std::errc::no_such_file_or_directory};
  if (auto contents = files_.read_unless_link(cat(*directory, '/', base_name(path)), limit))
    return std::move(*contents);
  const std::optional<std::string> real = resolve(path);
  if (!real) return {{}, std::errc::no_such_file_or_directory};
  return files_.read(*real, limit);
}

std::optional<std::string> Sysfs::text(const std::string& path) {
  return parsed(path, [](std::string_view text) {
    return !text.empty() && printable(text) == text ? std::optional<std::string>(text)
                                                    : std::nullopt;
  });
}

void Sysfs::report(Finding finding, std::optional<PciAddress> device) {
  if (device) finding.add_device({*device});
  if (reported_.insert(finding.id + finding.where).second) findings_.push_back(std::move(finding));
}

void Sysfs::report_unusable(const std::string& path, const FileContents& contents,
                            Severity severity) {
  std::string cause = cat("it holds ", quote(trim(contents.text)), ", which makes no sense");
  if (trim(contents.text).empty()) cause = "it is empty";
  if (contents.error != std::errc{}) cause = "it cannot be read: " + describe(contents.error);
  report({"unusable-file", severity, path, cause + "; what it would have said is left unknown",
          "look for driver errors in the kernel log"});
}

}  // namespace xtopo
