// Judges one kind of host by itself, as if all the job's hosts were like it.
#pragma once

#include <span>

#include "xtopo/judge.hpp"

namespace xtopo {

/// `sizes` are the sizes of job to rate. The rules look at the first. `expects_xgmi` says that the
/// same GPUs are linked on the job's other hosts.
Diagnosis judge_host(const Host& judged, std::span<const int> sizes, const JudgeOptions& options,
                     bool expects_xgmi);

/// Adds a finding if there is no ring, or if the rings deliver less than the user's minimum.
void check_deliveries(const Survey& reference, const JudgeOptions& options, Diagnosis& diagnosis);

}  // namespace xtopo
