// `xtopo check`
#pragma once

#include "api/load.hpp"
#include "check/check.hpp"
#include "check/log_review.hpp"
#include "check/results_review.hpp"
#include "report/style.hpp"

namespace xtopo {

struct CheckReport {
  const Input& input;
  Findings findings = {};  ///< The most severe first.
  std::optional<OverrideReport> override_report = {};
  std::optional<LogReview> log_review = {};
  std::vector<RunReview> runs = {};  ///< Those of --results.

  [[nodiscard]] bool is_healthy() const {
    return findings.empty() || findings.front().severity == Severity::note;
  }
};

/// Runs every check that applies to the input. `graph_file` stands in for NCCL_GRAPH_FILE.
CheckReport report_checks(const Input& input, const std::optional<std::string>& graph_file);
/// Compares the runs with their predictions. `hosts` counts for those that do not give theirs.
void add_results(CheckReport& report, const std::vector<BenchmarkRun>& runs,
                 std::optional<int> hosts);
std::string to_text(const CheckReport& report, const Style& style);
std::string to_json(const CheckReport& report);

}  // namespace xtopo
