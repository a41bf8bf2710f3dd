#include "logs/log_reader.hpp"

#include "base/text.hpp"
#include "logs/log_errors.hpp"

namespace xtopo {
namespace {

/// The logger cuts a line to fit its buffer, and still ends it. The buffer may also hold a time.
bool fills_logger_buffer(std::size_t length) {
  constexpr std::size_t kLongestTime = 32;
  const auto fills = [&](std::size_t size) {
    return length <= size && length + kLongestTime >= size;
  };
  return fills(1024) || fills(4096);
}

}  // namespace

void LogReader::read(const std::string& name, const std::function<std::string_view()>& next_block) {
  LineSplitter lines(
      "CCL ",
      [&](const LineSplitter::Line& line) {
        builder_.move_to(name, line.number);
        read_line(line);
      },
      kMarksOfOtherOutput);
  for (std::string_view block = next_block(); !block.empty(); block = next_block())
    lines.feed(block);
  lines.finish();
}

void LogReader::read_line(const LineSplitter::Line& line) {
  const std::string_view text = line.text;
  std::optional<LogPrefix> prefix = find_log_prefix(text, 0);
  const std::optional<std::string> version = find_version_banner(text);
  if (version) builder_.add_version(*version);
  if (!prefix && (contains(text, " NCCL CALL ") || contains(text, " NCCL TRACE "))) return;
  if (!prefix) prefix = find_fatal_prefix(text);
  if (version || prefix || builder_.add_other_output(without_colours(text))) ++library_lines_;

  // Processes that share a pipe interleave their output, so a line may hold several messages.
  std::size_t process = prefix ? process_of(*prefix, /*is_interleaved=*/false) : 0;
  while (prefix) {
    std::optional<LogPrefix> next = find_log_prefix(text, prefix->message);
    const std::size_t next_process = next ? process_of(*next, /*is_interleaved=*/true) : 0;
    const std::string_view message =
        text.substr(0, next ? next->start : text.size()).substr(prefix->message);
    if (prefix->is_warning) {
      builder_.add_warning({process, prefix->device}, text.substr(0, prefix->start),
                           without_log_suffix(message));
    } else {
      const bool is_whole =
          line.is_whole && !next && !fills_logger_buffer(text.size() - prefix->start);
      builder_.add({process, prefix->device},
                   logged::parse_message(without_log_suffix(message), is_whole));
    }
    prefix = next;
    process = next_process;
  }
}

/// Finds or adds the prefix's process. In interleaved text such as "via P2P/IPCnode1:7:7 [0]", only
/// a known host name shows where the prefix begins, so this also corrects `prefix.start`.
std::size_t LogReader::process_of(LogPrefix& prefix, bool is_interleaved) {
  const std::string_view whole = prefix.process;
  if (const auto known = processes_.find(whole); known != processes_.end()) return known->second;
  if (const auto rest = processes_.find(cat(cut_prefix_, whole)); rest != processes_.end())
    return rest->second;

  const std::size_t colon = std::min(whole.find(':'), whole.size());
  const auto is_known_after = [&](std::size_t skipped) {
    return processes_.contains(whole.substr(skipped)) ||
           ((is_interleaved || skipped == 0) &&
            hosts_.contains(whole.substr(skipped, colon - skipped)));
  };
  std::size_t stray = 0;
  while (stray < colon && !is_known_after(stray)) ++stray;
  if (stray == colon) stray = 0;
  prefix.start += stray;
  if (stray > 0 && !is_interleaved) cut_prefix_ = whole.substr(0, stray);

  const auto [entry, is_new] = processes_.try_emplace(std::string(whole.substr(stray)));
  if (is_new) {
    const std::string_view host = whole.substr(stray, colon - stray);
    hosts_.emplace(host);
    entry->second =
        builder_.add_process(host, parse_integer<int>(trim(whole.substr(colon), ":")).value_or(0));
  }
  return entry->second;
}

}  // namespace xtopo
