#include "report/check_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "check/rules.hpp"
#include "check/stock_rccl.hpp"
#include "report/json.hpp"
#include "report/log_report.hpp"
#include "report/results_report.hpp"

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
  for (const auto& [hosts, before, after] : report.rings) {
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
    if (finding.lost) text += fmt::format("  lost: {} in the model\n", to_string(*finding.lost));
    text += wrap("  fix: " + finding.fix, 7) + '\n';
  }
  const auto count = [&](Severity severity) {
    return count_of(std::ranges::count(findings, severity, &Finding::severity),
                    to_string(severity));
  };
  return text + fmt::format("{}, {}, {}\n", count(Severity::error), count(Severity::warning),
                            count(Severity::note));
}

}  // namespace

CheckReport report_checks(const Input& input, const std::optional<std::string>& graph_file) {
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
  if (input.source != Input::Source::log_without_machine)
    add(check_machine(Paths(input.machine, input.settings), input.system,
                      input.files ? read_health(*input.files, input.system) : Health{}));
  if (const Paths paths(input.machine, input.settings);
      paths.machine().gpus.size() <= 8 && ring_rating(paths))
    add(two_ring_cap(paths, make_plan(paths)));
  if (input.text) add(check_file(input.system, *input.text, for_amd));
  if (const std::optional<TopologyFile>& file = input.override_file) {
    result.override_report = check_override(input.system, file->machine, input.settings);
    add(check_file(file->machine, file->text, for_amd));
    add(result.override_report->findings);
  }
  if (const std::optional<GraphFile> graphs = load_graph_file(input, graph_file)) {
    add(check_graph_file(Paths(input.machine, input.settings, {spans_hosts(*graphs) ? 2 : 1}),
                         *graphs));
  }
  std::ranges::stable_sort(result.findings, std::greater{}, &Finding::severity);
  return result;
}

std::string to_json(const CheckReport& report) {
  Json json = {{"findings", Json::array()}};
  for (const Finding& finding : report.findings) {
    json["findings"].push_back({{"id", finding.id},
                                {"severity", to_string(finding.severity)},
                                {"message", finding.message},
                                {"fix", finding.fix},
                                {"where", finding.where},
                                {"lost_gb_per_s", finding.lost}});
  }
  if (const std::optional<OverrideReport>& effects = report.override_report) {
    Json rings = Json::array();
    for (const auto& [hosts, before, after] : effects->rings)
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
  return (report.log_review ? log_text(report.input.log.value(), *report.log_review, style) : "") +
         (effects ? override_section(report.input.machine.file, *effects, style) : "") +
         results_text(report.runs, style) + findings_text(report.findings, style) +
         settings_text(report.input.settings);
}

}  // namespace xtopo
