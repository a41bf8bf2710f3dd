#include "xtopo/finding.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {

Finding::Finding(const FindingId& known_id, Severity level, std::string_view place,
                 std::string_view what, std::string_view remedy, std::optional<Bandwidth> loss,
                 std::vector<PciLocation> at_fault)
    : id(known_id.name()),
      severity(level),
      where(printable(place)),
      message(printable(what)),
      fix(printable(remedy)),
      lost(loss),
      devices(std::move(at_fault)) {}

void Finding::add_device(PciLocation device) {
  if (std::ranges::count(devices, device) == 0) devices.push_back(device);
}

void Finding::add_link(PciLocation one, PciLocation other) {
  add_device(one);
  add_device(other);
  links.push_back({one, other});
}

void Finding::add_detail(std::string_view sentence) {
  summary_size = std::min(summary_size, message.size());
  message += ". " + printable(sentence);
}

void Finding::name_hosts_in_message() {
  constexpr std::size_t kMostHostsNamed = 4;
  const std::string lead = cat("on ", join_some(hosts, kMostHostsNamed), ": ");
  message.insert(0, lead);
  if (summary_size != std::string::npos) summary_size += lead.size();
}

void sort_by_severity(Findings& findings) {
  std::ranges::stable_sort(findings, std::greater{}, [](const Finding& finding) {
    return std::pair(finding.severity, finding.lost);
  });
}

Findings warnings_in(const Findings& findings) {
  return filtered(findings, [](const Finding& one) { return one.severity != Severity::note; });
}

void drop_superseded(Findings& findings) {
  std::set<std::string> warnings;
  for (const Finding& warning : warnings_in(findings)) warnings.insert(warning.id);
  std::erase_if(findings, [&](const Finding& finding) {
    return std::ranges::any_of(words(finding_kind(finding.id)->superseded_by),
                               [&](std::string_view id) { return warnings.contains(cat(id)); });
  });
}

bool has_warning(const Findings& findings) {
  return std::ranges::any_of(
      findings, [](const Finding& finding) { return finding.severity != Severity::note; });
}

const FindingKind* finding_kind(std::string_view id) {
  const auto* const kind = std::ranges::find(kFindingKinds, id, &FindingKind::id);
  return kind == kFindingKinds.end() ? nullptr : kind;
}

bool has_trait(const Finding& finding, unsigned trait) {
  const FindingKind* const kind = finding_kind(finding.id);
  return kind != nullptr && (kind->traits & trait) != 0;
}

bool fits_its_kind(const Finding& finding) {
  const FindingKind* const kind = finding_kind(finding.id);
  return kind != nullptr && (kind->severities >> static_cast<unsigned>(finding.severity) & 1) != 0;
}

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> kNames = {"note", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(severity));
}

}  // namespace xtopo
