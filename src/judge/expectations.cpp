// Checks the expectations of a scheduler or a CI job: --expect-gpus, --expect-nics, --hosts, --min.
#include "base/text.hpp"
#include "judge/rules.hpp"
#include "judge/steps.hpp"
#include "plan/usable_nics.hpp"
#include "topo/tree.hpp"

namespace xtopo {

void unexpected_counts(const CheckInput& input, Findings& findings) {
  const JudgeOptions& options = input.options;
  const Machine& machine = input.paths.machine();
  if (options.gpus) {
    const std::size_t whole = physical_gpus(machine).size();
    const std::size_t parts = machine.gpus.size();
    if (*options.gpus != whole && *options.gpus != parts)
      findings.push_back(
          {"unexpected-count", Severity::warning, "--expect-gpus",
           cat("a job would see ", count_of(whole, "GPU"),
               parts > whole ? cat(" in ", parts, " partitions") : "", ", not ", *options.gpus),
           "compare `xtopo show` with `lspci -d 1002:`, and read the kernel log"});
  }
  if (options.nics) {
    const std::size_t nics =
        machine.gpus.empty() ? machine.nics.size() : usable_nics(input.paths).size();
    if (nics < *options.nics)
      findings.push_back({"unexpected-count", Severity::warning, "--expect-nics",
                          cat("rings could use ", count_of(nics, "NIC"), ", not ", *options.nics),
                          "compare `xtopo show` with `ibstat`; front-end NICs do not count"});
  }
}

void check_deliveries(const Survey& reference, const JudgeOptions& options, Diagnosis& diagnosis) {
  Findings& findings = diagnosis.findings;
  if (diagnosis.deliveries.empty()) return;

  const Delivery& own = diagnosis.deliveries.front();
  // An invalid graph file also leaves the job without a ring, but graph-invalid reports that.
  if (own.hosts > 1 && own.now == Bandwidth{} && !reference.graph_file) {
    findings.push_back(
        {"no-ring", Severity::warning, "--hosts",
         cat("there is no ring over ", count_of(own.hosts, "host"), " like this one"),
         cat("`xtopo plan --hosts ", own.hosts, "` says why")});
    return;
  }
  for (const Delivery& delivery : diagnosis.deliveries) {
    const auto has_rdma = [](const Nic& nic) { return usable(nic) && is_rdma(nic); };
    const bool applies =
        &delivery == &own
            ? delivery.hosts > 1 || ranks_on(reference) != 1
            : &delivery == &own + 1 && std::ranges::any_of(reference.machine.nics, has_rdma);
    if (!applies || !options.minimum || delivery.now >= *options.minimum) continue;
    findings.push_back(
        {"below-minimum", Severity::warning, "--min",
         cat("rings on ", count_of(delivery.hosts, "host"), " deliver ", delivery.now,
             ", which is below ", *options.minimum),
         cat("fix the other findings; if there are none, `xtopo plan` says what limits the rings",
             options.hosts ? "" : ". If the minimum is for one size of job, give --hosts")});
  }
}

}  // namespace xtopo
