// Slurm's topology.conf, and the output of `scontrol show topology`, which has a few more keys.
// A line is a list of Key=value. LinkSpeed is ignored, because Slurm gives it no unit.
#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "netfile/readers.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

/// Keys that are accepted and ignored.
constexpr auto kUnusedSlurmKeys = std::to_array<std::string_view>(
    {"aggregatedblock", "blockindex", "level", "linkspeed", "ringsize"});

/// Removes a line from `text` and returns it without its comment. A final backslash continues it.
std::string take_slurm_line(std::string_view& text, int& lines_taken) {
  std::string joined;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    // The indentation of a continuation line separates it from the previous word.
    if (!joined.empty() && (line.starts_with(' ') || line.starts_with('\t'))) joined += ' ';
    ++lines_taken;
    joined += trim(line.substr(0, line.find('#')));
    if (!joined.ends_with('\\')) break;
    joined.pop_back();
  }
  return joined;
}

/// Whether `text` starts with a word and an equals sign.
bool starts_with_slurm_key(std::string_view text) {
  const std::size_t end = text.find_first_of(" \t=");
  return end != 0 && end != std::string_view::npos && trim(text.substr(end)).starts_with('=');
}

/// Takes a key and its value. A value runs to the next key, so a hostlist may be wrapped at a
/// comma.
std::pair<std::string_view, std::string_view> take_slurm_pair(std::string_view& line) {
  const std::size_t equals = line.find('=');
  const std::string_view key = trim(line.substr(0, equals));
  const std::string_view rest = line.substr(equals + 1);
  std::size_t end = rest.find_first_of(kBlanks);
  while (end != std::string_view::npos) {
    end = rest.find_first_not_of(kBlanks, end);
    if (end == std::string_view::npos || starts_with_slurm_key(rest.substr(end))) break;
    end = rest.find_first_of(kBlanks, end);
  }
  line = rest.substr(std::min(end, rest.size()));
  const std::string_view value = trim(rest.substr(0, end), " \t\"");
  return {key, value == "(null)" ? "" : value};
}

void read_block_sizes(std::string_view list, const std::string& where, SlurmTopology& topology) {
  if (std::cmp_greater_equal(std::ranges::count(list, ','), kMaxSwitchLevels))
    throw Error(where, cat("more block sizes than the limit of ", kMaxSwitchLevels));
  for (const std::string_view word : split(list, ',')) {
    const std::optional<std::size_t> size = parse_integer<std::size_t>(trim(word));
    if (!size) throw Error(where, cat("the block size ", quote(word), " is not a number"));
    topology.block_sizes.push_back(*size);
  }
}

void read_slurm_line(std::string_view line, const std::string& where, SlurmTopology& topology) {
  SlurmTopology::Entry entry{where, ""};
  bool is_entry = false;
  for (bool is_first = true; !line.empty(); is_first = false) {
    const auto [written_key, value] = take_slurm_pair(line);
    const std::string key = lower(written_key);
    if (is_first && (key == "switchname" || key == "blockname" || key == "ringname")) {
      is_entry = true;
      entry.name = value;
      if (key == "blockname") entry.shape = Network::Shape::blocks;
      if (key == "ringname") entry.shape = Network::Shape::rings;
    } else if (key == "blocksizes" || key == "blocksize") {
      read_block_sizes(value, where, topology);
    } else if (!is_first && key == "nodes") {
      entry.nodes = value;
    } else if (!is_first && key == "switches") {
      entry.children = value;
    } else if (std::ranges::find(kUnusedSlurmKeys, key) == kUnusedSlurmKeys.end()) {
      throw Error(where, is_first ? cat("a line starts with ", quote(written_key),
                                        ", not with SwitchName, BlockName, BlockSizes or RingName")
                                  : cat("the key ", quote(written_key), " is not known"));
    }
  }
  if (is_entry) topology.add(std::move(entry));
}

}  // namespace

Network read_slurm_conf(std::string_view text, const std::string& file) {
  SlurmTopology topology;
  for (int lines_taken = 0; !text.empty();) {
    const int number = lines_taken + 1;
    const std::string joined = take_slurm_line(text, lines_taken);
    const std::string_view line = trim(joined);
    if (line.empty()) continue;
    const std::string where = cat(file, ':', number);
    if (starts_with_slurm_key(line)) {
      read_slurm_line(line, where, topology);
    } else if (lower(line.substr(0, line.find_first_of(kBlanks))) == "include") {
      throw Error(where, "Include is not followed; give the output of `scontrol show topology`");
    } else if (!topology.entries.empty() && !trim(text).empty()) {
      // A shell's prompt may have been pasted before the first entry, or as the last line.
      throw Error(where, cat("expected Key=value, and found ", quote(line)));
    }
  }
  return to_network(topology, file);
}

}  // namespace xtopo
