// Checks a job from its log, and reports on it. docs/logs.md describes the rules.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "logs/job_log.hpp"
#include "render/style.hpp"

namespace xtopo {

struct CommunicatorRating {
  std::optional<Bandwidth> delivered;  ///< By the job's rings. Empty if they cannot be rated.
  std::optional<Bandwidth> possible;   ///< By xtopo's rings, over the same transports.
};

struct LogReview {
  std::vector<CommunicatorRating> ratings;  ///< One for each of the log's communicators.
  Findings findings;
};

/// `given_machine` is the dump or system that the user supplied with the log, or null.
LogReview review_log(const JobLog& log, const Machine* given_machine);

std::string log_text(const JobLog& log, const LogReview& review, const Style& style);
/// Adds `log` and `communicators` to an object.
void add_log_json(nlohmann::ordered_json& json, const JobLog& log, const LogReview& review);

}  // namespace xtopo
