// `xtopo check`
#include "check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "commands.hpp"
#include "json.hpp"
#include "topo/text.hpp"

namespace xtopo::cli {
namespace {

Json examination_json(const Examination& examination) {
  Json json = {{"findings", Json::array()}};
  for (const Finding& finding : examination.findings) {
    json["findings"].push_back({{"id", finding.id},
                                {"severity", to_string(finding.severity)},
                                {"message", finding.message},
                                {"fix", finding.fix},
                                {"where", finding.where},
                                {"lost_gb_per_s", finding.lost}});
  }
  if (const std::optional<OverrideReport>& report = examination.override_report) {
    Json rings = Json::array();
    for (const auto& [hosts, before, after] : report->rings)
      rings.push_back({{"hosts", hosts},
                       {"before_gb_per_s", before.bandwidth},
                       {"after_gb_per_s", after.bandwidth}});
    json["override"] = {{"matched", report->matched},
                        {"stale", report->stale},
                        {"uncovered", report->uncovered},
                        {"changes", report->changes},
                        {"rings", rings}};
  }
  return json;
}

/// With the worst class, since rings that may use a worse one can rate higher.
std::string rings_text(const Rating& rating) {
  return fmt::format(
      "{} within {}", to_string(rating.bandwidth),
      to_string(std::max(rating.between_gpus, rating.to_nics.value_or(PathClass::loc))));
}

std::string override_text(const std::string& file, const OverrideReport& report,
                          const Style& style) {
  constexpr std::size_t kIndent = 13;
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
  for (const std::string& change : report.changes)
    add(&change == report.changes.data() ? "changes" : "", change);
  for (const auto& [hosts, before, after] : report.rings) {
    add("rings", fmt::format("on {}: {} before, {} after", count_of(hosts, "host"),
                             rings_text(before), rings_text(after)));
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

Examination examine(const Input& input, const std::optional<std::string>& graph_file) {
  Examination result;
  const auto add = [&](const Findings& more) {
    result.findings.insert(result.findings.end(), more.begin(), more.end());
  };
  const bool for_amd =
      std::ranges::any_of(input.system.gpus, [](const Gpu& gpu) { return gpu.arch.has_value(); });

  add(check_machine(Paths(input.machine, input.settings), input.system,
                    input.files ? read_health(*input.files, input.system) : Health{}));
  if (input.text) add(check_file(input.system, *input.text, for_amd));
  if (const std::optional<TopologyFile>& file = input.override_file) {
    result.override_report = check_override(input.system, file->machine, input.settings);
    add(check_file(file->machine, file->text, for_amd));
    add(result.override_report->findings);
  }
  if (const std::optional<GraphFile> graphs = open_graph_file(input, graph_file)) {
    add(check_graph_file(Paths(input.machine, input.settings, {spans_hosts(*graphs) ? 2 : 1}),
                         *graphs));
  }
  std::ranges::stable_sort(result.findings, std::greater{}, &Finding::severity);
  return result;
}

int check(const Options& options, const std::optional<std::string>& graph_file) {
  const Input input = open_input(options);
  const Examination examination = examine(input, graph_file);
  if (options.json) {
    write_json(options, examination_json(examination));
  } else {
    const Style style = Style::for_results(options);
    const std::optional<OverrideReport>& report = examination.override_report;
    write_result(options, (report ? override_text(input.machine.file, *report, style) : "") +
                              findings_text(examination.findings, style) +
                              settings_text(input.settings));
  }
  const bool healthy =
      examination.findings.empty() || examination.findings.front().severity == Severity::note;
  return healthy ? kFine : kFoundSomething;
}

}  // namespace xtopo::cli
