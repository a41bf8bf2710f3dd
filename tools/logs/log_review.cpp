#include "logs/log_review.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "logs/log_rules.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {
namespace {

constexpr std::string_view kFullLogging =
    "run the job with NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,ENV,GRAPH,NET,P2P,SHM, and keep every "
    "rank's output from the start";

constexpr std::string_view kSeparateFiles =
    "keep every rank's output from the start; NCCL_DEBUG_FILE=rccl.%h.%p.log gives each process a "
    "file that no other overwrites";

constexpr auto kLogRules = std::to_array({unfinished_setup, sockets_in_use, gpudirect_unused,
                                          shared_memory_in_use, idle_nics, mixed_nics, few_channels,
                                          nics_that_differ, ranks_that_differ, slow_rings});

std::optional<Finding> missing_log_data(const JobLog& log, bool has_machine) {
  const auto began_setup = [](const LoggedProcess& process) {
    return !process.address.empty() || !process.network.empty();
  };
  if (log.communicators.empty() && std::ranges::any_of(log.processes, began_setup))
    return Finding("log-too-thin", Severity::warning, log.name,
                   "set-up began, but the log shows no communicator; the job stopped or hung "
                   "before its ranks met, or the log is cut short",
                   "if the log is whole, has INIT lines and shows no error, check that every rank "
                   "started, and that NCCL_SOCKET_IFNAME names an interface that joins all hosts");
  if (log.communicators.empty())
    return Finding("log-too-thin", Severity::warning, log.name,
                   "the log shows no communicator, so its rings and transports cannot be judged",
                   kFullLogging);
  const auto has_transports = [](const LoggedCommunicator& communicator) {
    return communicator.size == 1 ||
           std::ranges::any_of(communicator.ranks, &LoggedRank::is_connected);
  };
  std::vector<std::string> gaps;
  if (!has_machine)
    gaps.push_back(cat(log.has_broken_tree ? "the log's device tree is cut short or garbled"
                                           : "the log has no GRAPH lines",
                       ", so rings are not rated and XGMI links are unknown"));
  if (std::ranges::none_of(log.communicators, has_transports))
    gaps.emplace_back("the log shows no connection, so transports are unknown");
  const LoggedCommunicator& largest =
      *std::ranges::max_element(log.communicators, {}, &LoggedCommunicator::size);
  const bool lacks_subsystems = !gaps.empty() && !log.has_broken_tree;
  if (std::ssize(largest.ranks) < largest.size)
    gaps.push_back(
        cat("the log has lines from only ", largest.ranks.size(), " of ", *largest.size, " ranks"));
  if (gaps.empty()) return {};
  return Finding("log-too-thin", Severity::note, log.name, join(gaps, "; "),
                 lacks_subsystems ? kFullLogging : kSeparateFiles);
}

}  // namespace

LogReview review_log(const JobLog& log, const Machine* given_machine) {
  // Communicators share the job's faults, so report each fault once, for the largest one affected.
  std::vector<std::size_t> order = IndexRange<std::size_t>(log.communicators.size()).to_vector();
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t i) { return log.communicators[i].size; });

  LogReview review;
  review.findings = error_findings(log);
  review.ratings.resize(order.size());
  std::array<std::optional<Finding>, kLogRules.size()> found;
  Placer placer(log, given_machine);
  for (const std::size_t index : order) {
    const LoggedCommunicator& communicator = log.communicators[index];
    const std::optional<LoggedPlacement> placement = placer.place(communicator);
    if (placement) review.ratings[index] = placement->rating;
    for (std::size_t rule = 0; rule < kLogRules.size(); ++rule) {
      std::optional<Finding>& kept = found.at(rule);
      if (kept && kept->severity != Severity::note) continue;
      std::optional<Finding> finding = kLogRules.at(rule)({log, communicator, placement});
      if (finding && (!kept || finding->severity > kept->severity)) kept = std::move(finding);
    }
  }

  for (std::optional<Finding>& finding : found) {
    if (finding) review.findings.push_back(std::move(*finding));
  }
  drop_superseded(review.findings);
  if (const std::optional<PciAddress> gpu = placer.missing_gpu())
    review.findings.push_back(
        {"log-other-machine", Severity::warning, log.name,
         cat("the job ran on GPU ", *gpu, ", which the given machine does not have"),
         "give a dump or a capture of one of the job's hosts"});
  if (const auto thin = missing_log_data(log, given_machine != nullptr || !log.machines.empty()))
    review.findings.push_back(*thin);
  return review;
}

}  // namespace xtopo
