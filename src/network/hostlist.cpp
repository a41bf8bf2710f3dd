#include "network/network.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

constexpr std::string_view kHostDigits = "0123456789";
constexpr std::size_t kMostHostDigits = 18;  ///< So that a number fits in 64 bits.

/// The numbers from `first` to `last`, padded with zeros to `width`.
struct HostRange {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::size_t width = 0;

  [[nodiscard]] std::string spell(std::uint64_t number) const {
    const std::string digits = std::to_string(number);
    return std::string(width - std::min(width, digits.size()), '0') + digits;
  }
};

/// Literal text, and the ranges in the bracket that follows it, if any.
struct HostPiece {
  std::string_view text;
  std::vector<HostRange> ranges;
};
using HostPattern = std::vector<HostPiece>;

std::optional<std::uint64_t> host_number(std::string_view digits) {
  if (digits.size() > kMostHostDigits || !trim(digits, kHostDigits).empty()) return {};
  return parse_integer<std::uint64_t>(digits);
}

class HostlistParser {
 public:
  HostlistParser(std::string_view list, std::string_view where)
      : list_(list), rest_(list), where_(where) {}

  std::vector<HostPattern> parse() && {
    std::vector<HostPattern> patterns;
    while (!(rest_ = trim(rest_, kSeparators)).empty()) patterns.push_back(take_pattern());
    return patterns;
  }

 private:
  static constexpr std::string_view kSeparators = ", \t\r\n";

  [[noreturn]] void refuse(std::string_view cause) const {
    throw Error(where_, cat("the hostlist ", quote(list_), ' ', cause));
  }

  void check_count(std::uint64_t names) const {
    if (names > kMaxHosts) refuse(cat("has more than the limit of ", kMaxHosts, " names"));
  }

  HostPattern take_pattern() {
    HostPattern pattern;
    std::uint64_t names = 1;
    std::size_t longest = 0;
    while (!rest_.empty() && kSeparators.find(rest_.front()) == std::string_view::npos) {
      HostPiece& piece = pattern.emplace_back();
      piece.text = rest_.substr(0, rest_.find_first_of("[], \t\r\n"));
      rest_.remove_prefix(piece.text.size());
      longest += piece.text.size();
      if (rest_.starts_with(']')) refuse("has a ] with no [");
      if (rest_.starts_with('[')) {
        check_count(names *= take_bracket(piece.ranges));
        std::size_t widest = 0;
        for (const HostRange& range : piece.ranges)
          widest = std::max(widest, range.spell(range.last).size());
        longest += widest;
      }
      if (longest > kMaxHostNameBytes)
        refuse(cat("has a name longer than the limit of ", kMaxHostNameBytes, " bytes"));
    }
    check_count(total_ += names);
    return pattern;
  }

  /// Returns how many numbers the bracket holds.
  std::uint64_t take_bracket(std::vector<HostRange>& found) {
    const std::size_t close = rest_.find(']');
    if (close == std::string_view::npos) refuse("has a [ with no ]");
    const std::string_view inside = rest_.substr(1, close - 1);
    check_count(std::ranges::count(inside, ','));
    std::uint64_t count = 0;
    for (const std::string_view range : split(inside, ',')) {
      const std::size_t dash = range.find('-');
      const std::string_view from = trim(range.substr(0, dash));
      const std::optional<std::uint64_t> first = host_number(from);
      const std::optional<std::uint64_t> last =
          dash == std::string_view::npos ? first : host_number(trim(range.substr(dash + 1)));
      if (!first || !last || *first > *last) refuse(cat("has the bad range ", quote(range)));
      check_count(count += *last - *first + 1);
      found.push_back({*first, *last, from.size()});
    }
    rest_.remove_prefix(close + 1);
    return count;
  }

  std::string_view list_;
  std::string_view rest_;
  std::string_view where_;
  std::uint64_t total_ = 0;
};

void expand_pattern(std::span<const HostPiece> pieces, std::string name,
                    std::vector<std::string>& names) {
  if (!pieces.empty()) name += pieces.front().text;
  if (pieces.empty() || pieces.front().ranges.empty()) {
    names.push_back(std::move(name));
    return;
  }
  for (const HostRange& range : pieces.front().ranges) {
    for (std::uint64_t number = range.first; number <= range.last; ++number)
      expand_pattern(pieces.subspan(1), name + range.spell(number), names);
  }
}

/// A name split at its last number. If there is no number, the prefix is the whole name.
struct NumberedName {
  std::string_view prefix;
  std::string_view digits = {};
  std::string_view suffix = {};
};

NumberedName split_at_number(std::string_view name) {
  const std::size_t last = name.find_last_of(kHostDigits);
  if (last == std::string_view::npos) return {name};
  const std::size_t first = name.find_last_not_of(kHostDigits, last) + 1;
  if (last + 1 - first > kMostHostDigits) return {name};
  return {name.substr(0, first), name.substr(first, last + 1 - first), name.substr(last + 1)};
}

/// "01-04,12", for names that differ only in their numbers.
std::string bracket_of(std::span<const std::string> names) {
  std::vector<HostRange> runs;
  for (const std::string& name : names) {
    const std::string_view digits = split_at_number(name).digits;
    const std::uint64_t number = host_number(digits).value();
    if (!runs.empty() && runs.back().spell(runs.back().last + 1) == digits) {
      runs.back().last = number;
    } else {
      runs.push_back({number, number, digits.size()});
    }
  }
  const auto spelled = [](const HostRange& run) {
    return run.spell(run.first) + (run.last > run.first ? '-' + run.spell(run.last) : "");
  };
  return join(transformed(runs, spelled), ",");
}

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list, std::string_view where) {
  std::vector<std::string> names;
  for (const HostPattern& pattern : HostlistParser(list, where).parse())
    expand_pattern(pattern, "", names);
  return names;
}

std::string compress_hostlist(std::span<const std::string> names) {
  std::vector<std::string> items;
  while (!names.empty()) {
    const NumberedName first = split_at_number(names.front());
    const auto differs = [&](const std::string& name) {
      const NumberedName other = split_at_number(name);
      return first.digits.empty() || other.digits.empty() || other.prefix != first.prefix ||
             other.suffix != first.suffix;
    };
    const std::size_t count = std::find_if(names.begin() + 1, names.end(), differs) - names.begin();
    items.push_back(
        count == 1 ? names.front()
                   : cat(first.prefix, '[', bracket_of(names.first(count)), ']', first.suffix));
    names = names.subspan(count);
  }
  return join(items, ",");
}

}  // namespace xtopo
