#include "check/rules.hpp"
#include "topo/text.hpp"
#include "topo/tree.hpp"
#include "xtopo/xml.hpp"

namespace xtopo {

Findings check_machine(const Paths& paths, const Machine& system, const Health& health) {
  Findings findings;
  for (const Findings* carried : {&paths.settings().findings, &paths.machine().findings,
                                  &paths.graph().findings, &health.findings}) {
    findings.insert(findings.end(), carried->begin(), carried->end());
  }
  for (const auto rule : {missing_links, assumed_values, degraded_links, acs_redirects, flat_tree,
                          missing_nics, no_gpudirect, cpu_masks}) {
    rule({paths, system, health}, findings);
  }
  if (paths.machine().discovered) {
    const Findings objections =
        rccl_objections(write_topology(paths.machine()), "this machine's dump");
    findings.insert(findings.end(), objections.begin(), objections.end());
  }
  return findings;
}

Findings check_graph_file(const Paths& paths, const GraphFile& graphs) {
  GraphReview verdict = review(paths, graphs);
  for (Finding& finding : verdict.findings) {
    if (paths.settings().graph_file == graphs.file)
      finding.message += cat("; the file comes from ", cite(paths.settings(), "NCCL_GRAPH_FILE"));
  }
  const std::optional<Rating> ours = verdict.rating ? ring_rating(paths) : std::nullopt;
  return ours ? shortfall_of(graphs, verdict.rating->bandwidth, ours->bandwidth) : verdict.findings;
}

Finding warning_at(const Machine& file, const Markup& markup, std::string id, std::string message,
                   std::string fix) {
  return {std::move(id), Severity::warning, locate(file, markup, file.file), std::move(message),
          std::move(fix)};
}

std::optional<Rating> ring_rating(const Paths& paths) {
  try {
    return make_plan(paths).ring_rating;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace xtopo
