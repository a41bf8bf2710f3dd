#include "check/check_report.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "judge/wording.hpp"
#include "topo/finding_ids.hpp"
#include "topo/structure.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// Other rules judge the hardware that is there. Only this one can see what has gone.
bool is_loss(const Difference& change) {
  return change.kind == Difference::Kind::missing ||
         (change.kind == Difference::Kind::links &&
          parse_integer<int>(change.after.value()) < parse_integer<int>(change.before.value()));
}

Findings structure_changes(const Survey& before, const Survey& now) {
  constexpr std::size_t kListed = 8;
  std::vector<Difference> changes =
      differences(structure_of(before.machine), structure_of(now.before_override()));
  if (changes.empty()) return {};
  std::ranges::stable_partition(changes, is_loss);
  const bool has_lost = is_loss(changes.front());
  return {{"changed-since", has_lost ? Severity::warning : Severity::note, before.name,
           "since this capture, " + join_some(texts_of(changes), kListed),
           has_lost
               ? "unless the hardware was removed on purpose, look for errors in the kernel log"
               : "nothing to do, if the change is intended"}};
}

Findings counter_growth(const Survey& before, const Survey& now) {
  const Counters earlier = read_counters(*before.files, before.machine);
  if (earlier.empty())
    return {{"counters-unknown", Severity::note, before.name,
             "this capture has no error counters to compare with", "make a new capture"}};
  Findings findings;
  for (const auto& [counter, count] : read_counters(*now.files, now.before_override())) {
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

Findings changes_since(const Input& now, const std::string& capture,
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
  Findings findings = structure_changes(system_of(before), system_of(now));
  add_all(findings, counter_growth(system_of(before), system_of(now)));
  return findings;
}

}  // namespace xtopo
