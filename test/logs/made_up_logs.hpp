// Logs for tests, and ways to spoil them.
#pragma once

#include "logs/log_reader.hpp"
#include "logs/log_review.hpp"
#include "support/in_memory.hpp"
#include "support/testing.hpp"

namespace xtopo {

inline std::string two_hosts() { return read_file(XTOPO_SOURCE "/test/logs/two-hosts.log"); }

/// `messages`, a line each, as one process would print them.
inline std::string printed_by(std::string_view process, const std::vector<std::string>& messages) {
  std::string text;
  for (const std::string& message : messages) text += cat(process, " NCCL INFO ", message, '\n');
  return text;
}

inline std::string without_lines(const std::string& text, std::string_view part) {
  std::string kept;
  for (const std::string_view line : lines_of(text)) {
    if (line.find(part) == std::string_view::npos) kept += cat(line, '\n');
  }
  return kept;
}

inline Findings findings_in(const std::string& text) {
  return review_log(read_log(text, "log"), nullptr).findings;
}
inline std::vector<std::string> warnings_in(const std::string& text) {
  return ids(findings_in(text), Severity::warning);
}

}  // namespace xtopo
