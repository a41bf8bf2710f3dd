#include "report/check_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/finding_ids.hpp"
#include "base/text.hpp"
#include "check/rules.hpp"
#include "check/stock_rccl.hpp"
#include "report/json.hpp"
#include "report/log_report.hpp"
#include "report/results_report.hpp"
#include "report/skeleton.hpp"
#include "report/verdict.hpp"
#include "topo/overlay.hpp"

namespace xtopo {
namespace {

Json change_json(const OverrideChange& change) {
  Json devices = Json::array();
  for (const std::vector<DeviceName>& ends : change.devices) {
    Json& names = devices.emplace_back();
    for (const DeviceName& name : ends) names.push_back(to_string(name));
  }
  return {{"property", change.property},
          {"before", change.before},
          {"after", change.after},
          {"devices", devices}};
}

std::string override_section(const std::string& file, const OverrideReport& report,
                             const Style& style) {
  constexpr std::size_t kIndent = 13;
  constexpr std::size_t kDevicesListed = 4;
  std::string text = style.bold("Override " + file) + '\n';
  const auto add = [&](std::string_view title, std::string_view what) {
    text += wrap(fmt::format("  {:<11}{}", title, what), kIndent);
  };
  for (const auto& [title, devices] :
       {std::pair("matched", &report.matched), std::pair("stale", &report.stale),
        std::pair("uncovered", &report.uncovered)}) {
    if (devices->empty()) add(title, "none");
    for (const std::string& device : *devices) add(&device == devices->data() ? title : "", device);
  }
  if (report.changes.empty())
    add("changes", "none to paths, GPUDirect, NUMA nodes or the choice of NICs");
  for (const OverrideChange& change : report.changes)
    add(&change == report.changes.data() ? "changes" : "", to_string(change, kDevicesListed));
  for (const auto& [hosts, before, after, possible] : report.rings) {
    add("rings", fmt::format("on {}: {} before, {} after", count_of(hosts, "host"),
                             to_string(before.bandwidth), to_string(after.bandwidth)));
  }
  return text + '\n';
}

std::string findings_text(const Findings& findings, const Style& style) {
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format("{} [{}] {}\n", style.of(finding.severity), finding.id, finding.where) +
            wrap("  " + finding.message);
    if (finding.lost > Bandwidth{})
      text += cat("  lost: ", finding.lost.value(), " in the model\n");
    text += wrap("  fix: " + finding.fix, 7) + '\n';
  }
  const auto count = [&](Severity severity) {
    return count_of(std::ranges::count(findings, severity, &Finding::severity),
                    to_string(severity));
  };
  return text + fmt::format("{}, {}, {}\n", count(Severity::error), count(Severity::warning),
                            count(Severity::note));
}

Diagnosis diagnose_input(const Input& input, CheckOptions options) {
  options.from_log = input.source == Input::Source::log;
  return diagnose(Paths(input.machine, input.settings), input.system,
                  input.files ? read_health(*input.files, input.system, input.settings) : Health{},
                  options);
}

void allow_for_override(const OverrideReport& report, std::vector<Delivery>& deliveries) {
  for (const OverrideReport::Rings& rings : report.rings) {
    const auto delivery = std::ranges::find(deliveries, rings.hosts, &Delivery::hosts);
    if (delivery != deliveries.end()) delivery->should = std::max(delivery->should, rings.possible);
  }
}

/// An override's cost is no news if a finding about one of its lines accounts for it.
void drop_explained_cost(const std::string& file, Findings& findings) {
  const auto cost = std::ranges::find(findings, "override-costly", &Finding::id);
  if (cost == findings.end()) return;
  const bool is_explained = std::ranges::any_of(findings, [&](const Finding& other) {
    return other.id != cost->id && other.severity != Severity::note &&
           other.where.starts_with(file) && other.lost >= cost->lost;
  });
  if (is_explained) findings.erase(cost);
}

}  // namespace

void move_to_guest(Input& input, const std::string& map_file) {
  const AddressMap map =
      read_address_map(input.files_read->read(map_file, FileKind::address_map), map_file);
  if (!input.override_file)
    throw Error("--map", "there is no skeleton to check; give one with --topo-file");
  input.system = with_guest_addresses(input.system, map);
  input.machine = overlay(input.system, input.override_file->machine);
  input.files.reset();  // They go by the host's addresses.
}

CheckReport report_checks(const Input& input, const CheckRequest& request) {
  CheckReport result{input};
  const auto add = [&](const Findings& more) {
    result.findings.insert(result.findings.end(), more.begin(), more.end());
  };
  const bool for_amd =
      std::ranges::any_of(input.system.gpus, [](const Gpu& gpu) { return gpu.arch.has_value(); });

  if (input.log) {
    result.log_review =
        review_log(*input.log, input.source == Input::Source::machine ? &input.machine : nullptr);
    add(result.log_review->findings);
  }
  if (input.source != Input::Source::log_without_machine) {
    Diagnosis diagnosis = diagnose_input(input, request.options);
    add(diagnosis.findings);
    result.deliveries = std::move(diagnosis.deliveries);
  }
  if (const Paths paths(input.machine, input.settings);
      paths.machine().gpus.size() <= 8 && ring_rating(paths))
    add(two_ring_cap(paths, make_plan(paths)));
  if (input.text) add(check_file(input.system, *input.text, for_amd));
  if (const std::optional<TopologyFile>& file = input.override_file) {
    result.override_report =
        check_override(input.system, file->machine, input.settings, request.options.hosts);
    allow_for_override(*result.override_report, result.deliveries);
    add(check_file(file->machine, file->text, for_amd));
    add(result.override_report->findings);
    drop_explained_cost(file->machine.file, result.findings);
  }
  if (const std::optional<GraphFile> graphs = load_graph_file(input, request.graph_file)) {
    add(check_graph_file(Paths(input.machine, input.settings, {spans_hosts(*graphs) ? 2 : 1}),
                         *graphs));
  }
  std::ranges::stable_sort(result.findings, std::greater{}, [](const Finding& finding) {
    return std::pair(finding.severity, finding.lost);
  });
  return result;
}

void leave_out(CheckReport& report, const std::vector<std::string>& ids) {
  for (const std::string& id : ids) {
    if (std::ranges::count(kFindingIds, id) == 0)
      throw Error("--ignore",
                  cat(quote(id), " is not the id of a finding; the report gives each in brackets"));
    if (std::erase_if(report.findings, [&](const Finding& finding) { return finding.id == id; }) >
        0)
      report.ignored.push_back(id);
  }
}

std::string to_json(const CheckReport& report) {
  Json json;
  add_verdict_json(json, report);
  json["findings"] = findings_json(report.findings);
  if (const std::optional<OverrideReport>& effects = report.override_report) {
    Json rings = Json::array();
    for (const auto& [hosts, before, after, possible] : effects->rings)
      rings.push_back({{"hosts", hosts},
                       {"before_gb_per_s", before.bandwidth},
                       {"after_gb_per_s", after.bandwidth}});
    Json sentences = Json::array();
    Json details = Json::array();
    for (const OverrideChange& change : effects->changes) {
      sentences.push_back(to_string(change));
      details.push_back(change_json(change));
    }
    json["override"] = {{"matched", effects->matched},     {"stale", effects->stale},
                        {"uncovered", effects->uncovered}, {"changes", sentences},
                        {"change_details", details},       {"rings", rings}};
  }
  if (report.log_review) add_log_json(json, report.input.log.value(), *report.log_review);
  if (!report.runs.empty()) json["results"] = results_json(report.runs);
  return json_text(json);
}

std::string to_text(const CheckReport& report, const Style& style) {
  const std::optional<OverrideReport>& effects = report.override_report;
  return verdict_text(report, style) +
         (report.log_review ? log_text(report.input.log.value(), *report.log_review, style) : "") +
         (effects ? override_section(report.input.machine.file, *effects, style) : "") +
         results_text(report.runs, style) + findings_text(report.findings, style) +
         settings_text(report.input.settings);
}

}  // namespace xtopo
