#include "results/run_comparison.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {
namespace {

/// Losses explain a slow run if it reaches this share of the bandwidth that remains after them.
constexpr double kAccountedShare = 0.75;

/// Whether the job's traffic can reach the PCI device. On one host only the job's GPUs count;
/// across hosts, so does every other PCI device in the job's machine.
bool job_uses(const Paths& job, const PciLocation& device) {
  const Machine& machine = job.machine();
  if (job.job().hosts > 1)
    return std::ranges::count(machine.pci, device.address, &PciDevice::address) > 0;
  return std::ranges::any_of(
      machine.gpus, [&](const Gpu& gpu) { return address_of(machine, gpu) == device.address; });
}

bool affects_job(const Finding& finding, const Paths& job) {
  // A port that is down is absent from the job's machine, so network faults skip the device test.
  if (has_trait(finding, kOfNetwork)) return job.job().hosts > 1;
  return finding.devices.empty() ||
         std::ranges::any_of(finding.devices,
                             [&](const PciLocation& device) { return job_uses(job, device); });
}

double loss_of(const Finding& finding) { return finding.lost.value_or(Bandwidth{}).gb_per_s; }

/// Adds the findings' ids to `ids` without repeats, and returns the new ids as "[a] and [b]".
std::string cite_findings(const Findings& findings, std::vector<std::string>& ids) {
  std::vector<std::string> cited;
  for (const Finding& finding : findings) {
    if (std::ranges::count(ids, finding.id) > 0) continue;
    ids.push_back(finding.id);
    cited.push_back(cat('[', finding.id, ']'));
  }
  return join(cited, " and ");
}

}  // namespace

RunCauses::RunCauses(const Findings& findings, const Paths& job, Bandwidth rating, Findings limits)
    : rating_(rating), job_faults_(std::move(limits)) {
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::note || !affects_job(finding, job)) continue;
    if (has_trait(finding, kOfRun)) {
      job_faults_.push_back(finding);
    } else if (loss_of(finding) > 0) {
      machine_faults_.push_back(finding);
    }
  }
  std::ranges::stable_sort(machine_faults_, std::greater{}, loss_of);
  std::ranges::stable_sort(job_faults_, std::greater{}, loss_of);
}

double RunCauses::speedup_if_repaired() const {
  if (machine_faults_.empty() || rating_.gb_per_s <= 0) return 1;
  return 1 + loss_of(machine_faults_.front()) / rating_.gb_per_s;
}

RunCauses::Account RunCauses::account_for(const SpeedVerdict& latency,
                                          const SpeedVerdict& bandwidth,
                                          bool cite_machine_faults) const {
  const bool lacks_bandwidth = bandwidth.pace == SpeedVerdict::Pace::slow;
  const bool is_below_prediction = lacks_bandwidth || latency.pace == SpeedVerdict::Pace::slow;
  Findings causes = is_below_prediction ? job_faults_ : Findings{};
  if (!lacks_bandwidth)
    std::erase_if(causes, [](const Finding& cause) { return !has_trait(cause, kAddsLatency); });

  double left = 1;  // The share of the rating that remains. 0 if a cause's loss is unknown.
  for (const Finding& cause : causes)
    left *= cause.lost ? std::max(1 - loss_of(cause) / rating_.gb_per_s, 0.0) : 0;
  const bool explains_all =
      !is_below_prediction ||
      (!causes.empty() && (!lacks_bandwidth || bandwidth.share() >= kAccountedShare * left));
  if (cite_machine_faults)
    causes.insert(causes.begin(), machine_faults_.begin(), machine_faults_.end());

  Account account;
  const std::string cited = cite_findings(causes, account.ids);
  const std::string_view verb = left == 0                 ? " can account"
                                : account.ids.size() == 1 ? " accounts"
                                                          : " account";
  account.sentence = causes.empty()
                         ? "No other finding accounts for it"
                         : cat(cited, verb, explains_all ? " for it" : " for only part of it");
  return account;
}

}  // namespace xtopo
