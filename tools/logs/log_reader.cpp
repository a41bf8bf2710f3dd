#include "logs/log_reader.hpp"

#include "io/scanner.hpp"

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

/// "RCCL 2.21.5", if the line holds the version banner, which is printed once and has no prefix.
std::optional<std::string> find_version_banner(std::string_view line) {
  constexpr std::string_view kMarker = "CCL version";
  const std::size_t at = line.find(kMarker, 1);
  if (at == std::string_view::npos || (line[at - 1] != 'N' && line[at - 1] != 'R')) return {};
  Scanner scan(line.substr(at + kMarker.size()));
  scan.take(":");
  const std::optional<int> major = scan.number();
  const std::optional<int> minor = scan.take(".") ? scan.number() : std::nullopt;
  const std::optional<int> patch = scan.take(".") ? scan.number() : std::nullopt;
  // The banner has a build suffix such as "+hip5.0". Applications that print a version omit it.
  if (!major || !minor || !patch || scan.rest().find_first_of("+-") != 0) return {};
  return cat(line[at - 1], "CCL ", *major, '.', *minor, '.', *patch);
}

/// "7.12", from the line of RCCL's banner that reads "ROCm version : 7.12.0.0-0-1a2b3c4".
void note_rocm(std::string_view line, JobLog& log) {
  const std::size_t at = line.find(kRocmBanner);
  if (at == std::string_view::npos || !log.rocm.empty()) return;
  Scanner scan(line.substr(at + kRocmBanner.size()));
  const std::optional<int> major = scan.number();
  const std::optional<int> minor = scan.take(".") ? scan.number() : std::nullopt;
  if (major && minor) log.rocm = cat(*major, '.', *minor);
}

/// `line` without the coloured prefix of a launcher such as Ray.
std::string_view without_colours(std::string_view line) {
  constexpr std::string_view kReset = "\x1b[0m ";
  const std::size_t at = line.starts_with('\x1b') ? line.find(kReset) : std::string_view::npos;
  return at == std::string_view::npos ? line : line.substr(at + kReset.size());
}

/// RCCL names the architecture in some warnings, and a benchmark's header names the product.
void note_architecture(std::string_view text, JobLog& log) {
  if (log.architecture.empty()) log.architecture = architecture_named_in(text);
}

}  // namespace

void LogReader::read(const std::string& name, const std::function<std::string_view()>& next_block) {
  LineSplitter lines(
      "CCL ",
      [&](const LineSplitter::Line& line) {
        draft_.line = {name, line.number};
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
  if (version && draft_.log.versions.insert(*version).second)
    draft_.charge(sizeof(std::string) + kNodeOverhead);
  if (!prefix && (contains(text, " NCCL CALL ") || contains(text, " NCCL TRACE "))) return;
  if (!prefix) prefix = find_fatal_prefix(text);
  if (!version && !prefix) {
    const std::string_view other = without_colours(text);
    note_architecture(other, draft_.log);
    note_rocm(other, draft_.log);
    if (!draft_.errors.add_other_output(other, draft_.line)) return;
  }
  ++library_lines_;

  // Processes that share a pipe interleave their output, so a line may hold several messages.
  std::size_t process = prefix ? process_of(*prefix, /*is_interleaved=*/false) : 0;
  while (prefix) {
    std::optional<LogPrefix> next = find_log_prefix(text, prefix->message);
    const std::size_t next_process = next ? process_of(*next, /*is_interleaved=*/true) : 0;
    const std::string_view message = without_log_suffix(
        text.substr(0, next ? next->start : text.size()).substr(prefix->message));
    draft_.line.process = process;
    draft_.line.device = prefix->device;
    ++draft_.process().lines;
    if (prefix->is_warning) {
      if (message.starts_with("Failed to open libibverbs")) draft_.add_clue(Clue::no_libibverbs);
      note_architecture(message, draft_.log);
      draft_.errors.add_warning(text.substr(0, prefix->start), message, draft_.line);
    } else {
      const bool is_whole =
          line.is_whole && !next && !fills_logger_buffer(text.size() - prefix->start);
      read_message(message, is_whole, draft_);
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

  std::vector<LoggedProcess>& logged = draft_.log.processes;
  const auto [entry, is_new] =
      processes_.try_emplace(std::string(whole.substr(stray)), logged.size());
  if (is_new) {
    const std::string& host = *hosts_.emplace(whole.substr(stray, colon - stray)).first;
    const int pid = parse_integer<int>(trim(whole.substr(colon), ":")).value_or(0);
    draft_.charge(2 * sizeof(LoggedProcess) + 2 * (host.size() + kNodeOverhead));
    logged.push_back({host, pid, std::string(draft_.line.file)});
  }
  return entry->second;
}

}  // namespace xtopo
