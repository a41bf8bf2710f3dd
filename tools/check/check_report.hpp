// `xtopo check`
#pragma once

#include "input/input.hpp"
#include "logs/log_review.hpp"
#include "override/changes.hpp"
#include "render/style.hpp"
#include "results/results_review.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {

/// The findings include those about the input, its log and its results.
struct CheckReport : Diagnosis {
  const Input& input;
  /// The machine that the user gave beside a log, or else the job's best host with its pod. It is
  /// empty if the input shows no machine.
  LoadedHost host = {};
  std::vector<OverrideChange> override_changes = {};
  std::optional<LogReview> log_review = {};
  std::vector<RunReview> runs = {};
  std::vector<std::string> ignored = {};  ///< The ids that were found, and left out.

  [[nodiscard]] bool is_healthy() const { return !has_warning(findings); }
  /// The host that costs the job the most. The input must show a machine.
  [[nodiscard]] const Host& worst_host() const {
    return input.job.hosts.at(job ? job->groups.front().hosts.front() : 0);
  }
};

/// Judges the input's job and its log.
CheckReport report_checks(const Input& input, const JudgeOptions& options);

/// Compares the input's runs with their predictions. `hosts` counts for those that do not give
/// theirs. If the user `asked` for the comparison, it is a warning that no run can be compared.
void add_results(CheckReport& report, std::optional<int> hosts, bool asked);

/// Drops the findings with these ids. Throws Error if one is no id.
void leave_out(CheckReport& report, const std::vector<std::string>& ids);
/// All of the text but the verdict.
std::string details_text(const CheckReport& report, const Style& style);
std::string to_text(const CheckReport& report, const Style& style);
std::string to_json(const CheckReport& report);

}  // namespace xtopo
