#include "base/finding_ids.hpp"
#include "base/text.hpp"
#include "check/graph_review.hpp"
#include "check/rules.hpp"
#include "check/stock_rccl.hpp"
#include "topo/tree.hpp"
#include "xml/topology_file.hpp"

namespace xtopo {

Findings check_machine(const Paths& paths, const Machine& system, const Health& health) {
  Findings findings;
  for (const Findings* carried : {&paths.settings().findings, &paths.machine().findings,
                                  &paths.graph().findings, &health.findings}) {
    findings.insert(findings.end(), carried->begin(), carried->end());
  }
  for (const auto rule : {missing_links, assumed_values, degraded_links, acs_redirects, flat_tree,
                          missing_nics, mixed_link_layers, no_gpudirect, cpu_masks}) {
    rule({paths, system, health}, findings);
  }
  if (paths.machine().discovered) {
    const Findings faults =
        rccl_parser_faults(write_topology(paths.machine()), "this machine's dump");
    findings.insert(findings.end(), faults.begin(), faults.end());
  }
  return findings;
}

Findings check_graph_file(const Paths& paths, const GraphFile& graphs) {
  GraphReview result = review(paths, graphs);
  for (Finding& finding : result.findings) {
    if (paths.settings().graph_file == graphs.file)
      finding.message += cat("; the file comes from ", cite(paths.settings(), "NCCL_GRAPH_FILE"));
  }
  if (result.channels.rings.empty() || !ring_rating(paths)) return result.findings;
  return graph_file_costs(paths, make_plan(paths), graphs, result.channels);
}

Finding warning_at(const Machine& file, const Markup& markup, FindingId id,
                   std::string_view message, std::string_view fix) {
  return {id, Severity::warning, locate(file, markup, file.file), message, fix};
}

std::optional<Rating> ring_rating(const Paths& paths) {
  try {
    return make_plan(paths).ring_rating;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace xtopo
