#include "check/check_report.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "discover/kfd.hpp"
#include "job/job.hpp"
#include "judge/wording.hpp"
#include "topo/finding_ids.hpp"
#include "topo/loss.hpp"
#include "topo/structure.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// Other rules judge the hardware that is there. Only these can see what has gone.
bool is_loss(const Difference& change) {
  return change.kind == Difference::Kind::missing ||
         (change.kind == Difference::Kind::links &&
          parse_integer<int>(change.after.value()) < parse_integer<int>(change.before.value()));
}

/// With every GPU in the job, whichever of them a device list or --gpus leaves now.
Bandwidth rating_of(Machine machine, const Settings& settings, int hosts) {
  for (int rank = 0; Gpu& gpu : machine.gpus) gpu.rank = Rank{rank++};
  return plan_like_hosts(std::move(machine), settings, hosts).rating.bandwidth;
}

/// Leads the finding with how far the rings have fallen, in the smallest job in which they have
/// fallen by 10%. What the host delivered before is what it should deliver.
void add_lost_bandwidth(const Machine& before, const Machine& after, const Survey& now,
                        Finding& finding, std::vector<Delivery>& deliveries) {
  for (const int hosts : {1, hosts_needing_network(now)}) {
    const Bandwidth earlier = rating_of(before, now.settings, hosts);
    const Bandwidth later = rating_of(after, now.settings, hosts);
    if (!is_significant_gain(earlier, later)) continue;
    for (Delivery& delivery : deliveries) {
      if (delivery.hosts == hosts && delivery.now == later)
        delivery.should = std::max(delivery.should, earlier);
    }
    if (finding.lost) continue;
    finding.severity = Severity::warning;
    finding.lost = earlier - later;
    finding.message = cat("rings on ", count_of(hosts, "host"), " have fallen from ", earlier,
                          " to ", later, ", because ", finding.message);
  }
}

/// A capture by an earlier release does not have KFD's lists of peers.
bool shows_peer_access(const Survey& host) {
  Findings unused;
  Sysfs sysfs(*host.files, unused);
  return std::ranges::any_of(host.machine.gpus, [&](const Gpu& gpu) {
    return read_kfd_peers(sysfs, gpu.driver.kfd_node.value_or(0)).has_value();
  });
}

/// `machine` with only the GPUs that `now` has or has lost. One that is still on the bus of a host
/// whose device cgroup hides some GPUs is not lost.
Machine without_hidden_gpus(Machine machine, const Survey& now) {
  const Machine& present = now.before_override();
  if (present.hidden_gpus == 0) return machine;
  for (int rank = 0; Gpu& gpu : machine.gpus) {
    const bool is_there = std::ranges::any_of(present.gpus, [&](const Gpu& other) {
      return alias_of(present, other) == alias_of(machine, gpu);
    });
    const FileEntry entry =
        now.files->entry(cat("/sys/bus/pci/devices/", address_of(machine, gpu)));
    gpu.rank = is_there || entry.kind == FileEntry::Kind::missing ? std::optional(Rank{rank++})
                                                                  : std::nullopt;
  }
  return visible(std::move(machine));
}

Findings structure_changes(const Survey& before, const Survey& now,
                           std::vector<Delivery>& deliveries) {
  constexpr std::size_t kListed = 8;
  // Settings such as NCCL_IB_HCA choose among the hardware, so both sides are read under the same.
  const Machine earlier = without_hidden_gpus(discover(*before.files, now.settings), now);
  Machine later = without_hidden_gpus(now.before_override(), now);
  if (!shows_peer_access(before)) {
    for (Gpu& gpu : later.gpus) gpu.peer_groups.reset();
  }
  std::vector<Difference> changes = differences(structure_of(earlier), structure_of(later));
  if (changes.empty()) return {};
  std::ranges::stable_partition(changes, is_loss);
  Finding finding{"changed-since", is_loss(changes.front()) ? Severity::warning : Severity::note,
                  before.name, "since this capture, " + join_some(texts_of(changes), kListed),
                  "nothing to do, if the change is intended"};
  add_lost_bandwidth(earlier, later, now, finding, deliveries);
  if (finding.severity == Severity::warning)
    finding.fix = "unless the hardware was changed on purpose, look for errors in the kernel log";
  return {finding};
}

Findings counter_growth(const Survey& before, const Survey& now) {
  const Counters earlier = read_counters(*before.files, before.machine);
  if (earlier.empty())
    return {{"counters-unknown", Severity::note, before.name,
             "this capture has no error counters to compare with", "make a new capture"}};
  Findings findings;
  for (const auto& [counter, count] : read_counters(*now.files, now.as_found())) {
    const auto old = earlier.find(counter);
    if (old == earlier.end() || count == old->second || count == 0) continue;
    const std::optional<PciIndex> pci = find_pci(now.before_override(), counter.device);
    const std::string name =
        pci ? describe_device(now.before_override(), *pci) : to_string(counter.device);
    findings.push_back(
        {"counter-grew",
         counter.is_corrected ? Severity::note : Severity::warning,
         name,
         cat("the counter of ", counter.name, " of ", name,
             count > old->second ? cat(" has grown from ", old->second)
                                 : " was reset, and has since grown",
             " to ", count),
         counter.is_corrected
             ? "the hardware corrected these; if the count keeps growing, reseat the card or cable"
             : "look for the errors in the kernel log, and reseat or replace the card or cable",
         {},
         {{counter.device}}});
  }
  return findings;
}

}  // namespace

void add_changes_since(CheckReport& report, const std::string& capture,
                       std::shared_ptr<InputFiles> files_read) {
  LoadOptions options;
  options.input = capture;
  options.no_hip = options.no_topo_file = true;
  options.files_read = std::move(files_read);
  const Input before = load(options);
  const auto system_of = [](const Input& input) -> const Survey& {
    const std::vector<Host>& hosts = input.job.hosts;
    const Survey* host = hosts.size() == 1 ? hosts.front().survey.get() : nullptr;
    if (input.beside_log) host = input.beside_log.get();
    if (host == nullptr || !host->files)
      throw Error(input.name,
                  "--since compares a system with a capture; `xtopo diff` compares other files");
    return *host;
  };
  const Survey& earlier = system_of(before);
  const Survey& now = system_of(report.input);
  add_all(report.findings, structure_changes(earlier, now, report.deliveries));
  add_all(report.findings, counter_growth(earlier, now));
  sort_by_severity(report.findings);
}

}  // namespace xtopo
