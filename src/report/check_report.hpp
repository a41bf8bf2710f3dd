// `xtopo check`
#pragma once

#include "api/load.hpp"
#include "check/check.hpp"
#include "check/log_review.hpp"
#include "check/results_review.hpp"
#include "report/style.hpp"

namespace xtopo {

struct CheckRequest {
  std::optional<std::string> graph_file = {};  ///< In place of NCCL_GRAPH_FILE.
  CheckOptions options = {};
};

struct CheckReport {
  const Input& input;
  Findings findings = {};  ///< The most severe first.
  std::optional<OverrideReport> override_report = {};
  std::optional<LogReview> log_review = {};
  std::vector<RunReview> runs = {};  ///< Those of --results.
  std::vector<Delivery> deliveries = {};
  std::vector<std::string> ignored = {};  ///< The ids that were found, and left out.

  [[nodiscard]] bool is_healthy() const {
    return findings.empty() || findings.front().severity == Severity::note;
  }
};

/// Turns a host's input into that of the guest that `map_file` describes, so that its override can
/// be checked before the guest exists. Throws Error if there is no override.
void move_to_guest(Input& input, const std::string& map_file);

/// Runs every check that applies to the input.
CheckReport report_checks(const Input& input, const CheckRequest& request);
/// Compares the runs with their predictions. `hosts` counts for those that do not give theirs.
void add_results(CheckReport& report, const std::vector<BenchmarkRun>& runs,
                 std::optional<int> hosts);
/// Drops the findings with these ids. Throws Error if one is no id.
void leave_out(CheckReport& report, const std::vector<std::string>& ids);
std::string to_text(const CheckReport& report, const Style& style);
std::string to_json(const CheckReport& report);

}  // namespace xtopo
