#include <algorithm>

#include "base/finding_ids.hpp"
#include "base/text.hpp"
#include "check/graph_review.hpp"
#include "check/rules.hpp"
#include "check/stock_rccl.hpp"
#include "topo/tree.hpp"
#include "xml/topology_file.hpp"

namespace xtopo {
namespace {

/// RCCL takes no more, and planning a thousand would take seconds.
constexpr std::size_t kMostGpusRatedUnasked = 144;

/// A file repeats one mistake in every entry that it bears on.
void fold_repeats(Findings& findings) {
  for (const std::string_view id :
       {"wrong-tclass", "dangling-link", "one-way-link", "self-link", "repeated-id"}) {
    const auto has_id = [&](const Finding& finding) { return finding.id == id; };
    Findings alike;
    std::ranges::copy_if(findings, std::back_inserter(alike), has_id);
    if (alike.size() < 2) continue;
    std::erase_if(findings, has_id);
    findings.push_back(as_one(alike));
  }
}

/// What loading and the graph have found, less the notes on ports that `weighed` says more about.
Findings carried_findings(const CheckInput& input, const Findings& weighed) {
  const Paths& paths = input.paths;
  Findings findings;
  for (const Findings* carried : {&paths.settings().findings, &paths.machine().findings,
                                  &paths.graph().findings, &input.health.findings}) {
    findings.insert(findings.end(), carried->begin(), carried->end());
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.severity == Severity::note &&
           std::ranges::count(weighed, finding.id, &Finding::id) > 0;
  });
  fold_repeats(findings);
  return findings;
}

}  // namespace

Diagnosis diagnose(const Paths& paths, const Machine& system, const Health& health,
                   const CheckOptions& options) {
  const CheckInput input{paths, system, health, options};
  Suspects suspects;
  for (const auto rule : {idle_ports, missing_nics, missing_links, unstarted_gpus, narrow_links,
                          unlike_links, slow_nics, acs_redirects, no_gpudirect, costly_settings}) {
    rule(input, suspects);
  }

  Diagnosis diagnosis;
  const bool is_quick = physical_gpus(paths.machine()).size() <= kMostGpusRatedUnasked;
  if (!suspects.empty() || (options.always_rate && is_quick) || options.hosts || options.minimum) {
    std::vector host_counts{options.hosts.value_or(paths.job().hosts)};
    if (!options.hosts && paths.job().hosts == 1) host_counts.push_back(2);
    diagnosis = weigh(paths, std::move(suspects), host_counts);
  }

  Findings& findings = diagnosis.findings;
  const Findings carried = carried_findings(input, findings);
  findings.insert(findings.begin(), carried.begin(), carried.end());
  for (const auto rule : {missing_partitions, assumed_values, idle_links, acs_unchecked, flat_tree,
                          mixed_link_layers, cpu_masks}) {
    rule(input, findings);
  }
  unmet_expectations(input, diagnosis);
  if (paths.machine().discovered) {
    const Findings faults =
        rccl_parser_faults(write_topology(paths.machine()), "this machine's dump");
    findings.insert(findings.end(), faults.begin(), faults.end());
  }
  return diagnosis;
}

Findings check_machine(const Paths& paths, const Machine& system, const Health& health,
                       const CheckOptions& options) {
  return diagnose(paths, system, health, options).findings;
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

bool has_gpudirect(const Paths& paths, GpuIndex gpu, Direction direction) {
  const ByNic<Nic>& nics = paths.machine().nics;
  return std::ranges::any_of(
      nics, [&](const Nic& nic) { return paths.gdr(gpu, nics.index_of(nic), direction).allowed; });
}

bool is_rdma(const Nic& nic) {
  return nic.link_layer ? nic.link_layer != LinkLayer::socket : nic.port > 0 || nic.gdr == true;
}

PciIndex top_of(const Machine& machine, PciIndex pci) {
  while (const std::optional<PciIndex> parent = machine.pci[pci].parent.pci) pci = *parent;
  return pci;
}

}  // namespace xtopo
