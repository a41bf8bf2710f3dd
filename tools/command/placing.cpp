// `xtopo place` and `xtopo run`.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "command/commands.hpp"
#include "command/output.hpp"
#include "input/load_host.hpp"
#include "job/domains.hpp"
#include "job/kinds.hpp"
#include "launch/launcher.hpp"
#include "network/network.hpp"
#include "report/reports.hpp"
#include "topo/finding_ids.hpp"
#include "topo/settings_sources.hpp"

namespace xtopo::cli {
namespace {

struct Placed {
  PlaceReport report;
  bool from_device_lists = false;  ///< The GPUs are those that this process's device lists leave.
};

/// `launched` is the number of hosts on which a launcher has started this job.
Placed place_ranks(const Options& options, PlaceOptions wanted, std::optional<int> launched = {}) {
  LoadOptions source = options.source;
  source.keeps_names = true;
  const Input input = load_job(source);
  Job job = input.job;
  Findings findings = input.findings;
  Placed placed;
  const std::optional<int> hosts = launched ? launched : options.hosts;
  // The hosts of a log may stand for others, as one machine does.
  if (job.hosts.front().name.empty() ||
      (input.log && source.paths.size() <= 1 && hosts.value_or(job.usual_size()) != job.size())) {
    const LoadedHost host = loaded_host(input, *reference_of(job).survey);
    print_diagnostics(host);
    wanted.cores = cpu_layout_of(host, findings).cores;
    wanted.other_hosts_unknown = launched.has_value();
    placed.from_device_lists = host.machine.discovered;
    placed.report.settings = settings_text(host.settings);
    job = resized(std::move(job), hosts.value_or(1));
  } else if (options.hosts.value_or(job.size()) != job.size()) {
    throw Error("--hosts", "it is for one machine; these inputs name their hosts");
  } else {
    if (job.network) {
      const OrderedHosts ordered = order_hosts(*job.network, host_names(job));
      add_all(findings, ordered.findings);
      job = subset_of(job, with_pods_together(job, ordered.order));
      findings.push_back({"assumed-value", Severity::note, job.network->file,
                          "the network orders the hosts, but these figures leave out its limits",
                          "`xtopo cluster` rates the job on its network"});
    }
    placed.report.host_names = host_names(job);
  }
  print_diagnostics(findings);
  placed.report.placement = xtopo::place(job, wanted);
  print_diagnostics(placed.report.placement.findings);
  return placed;
}

/// This host's position among the inputs, which name it with or without its domain.
int own_host(const std::vector<std::string>& names) {
  std::array<char, 256> buffer{};
  gethostname(buffer.data(), buffer.size() - 1);
  const std::string_view name = buffer.data();
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, split(name, '.').front());
  if (found == names.end())
    throw Error("run", cat("this host, ", quote(name), ", is not among the inputs"));
  return static_cast<int>(found - names.begin());
}

/// Files know nothing of this process's device lists, so a list that the launcher has narrowed or
/// reordered would give the rank a GPU that is not the job's.
void require_plain_device_lists(const std::string& placed) {
  int count = 0;
  for (const std::string_view index : split(placed, ','))
    count = std::max(count, parse_integer<int>(index).value() + 1);
  std::vector<std::string> all;
  while (std::ssize(all) < count) all.push_back(cat(all.size()));
  const Settings settings = make_settings(environment_assignments());
  for (const Assignment& given : settings.in_effect) {
    if (is_device_list(given) && !(given.value + ',').starts_with(join(all, ",") + ','))
      throw Error(cite(settings, given.name),
                  cat("the input has ", count_of(all.size(), "GPU"),
                      ", and this list changes which of them the job sees; give no input, so that "
                      "this machine is read"));
  }
}

}  // namespace

int place(const Options& options) {
  write_report(options, place_ranks(options, options.parallelism).report);
  return kFine;
}

int run(const Options& given) {
  if (!given.source.what_if.empty() && !given.dry_run)
    throw Error("--what-if", "a real rank cannot run on a changed machine; add --dry-run");
  LaunchedRank launched = this_rank();
  Options options = given;
  // The command starts HIP itself, and every rank asking it first would slow the job's start.
  options.source.no_hip = true;
  PlaceOptions wanted = options.parallelism;
  if (options.hosts.value_or(launched.hosts) != launched.hosts ||
      wanted.ranks_per_host.value_or(launched.ranks_per_host) != launched.ranks_per_host)
    throw Error("run", cat("the launcher has started ", count_of(launched.ranks_per_host, "rank"),
                           " on each of ", count_of(launched.hosts, "host"),
                           ", and the options say otherwise"));
  wanted.ranks_per_host = launched.ranks_per_host;
  if (!launched.is_bound) wanted.allowed_cpus = launched.cpus;

  const Placed placed = place_ranks(options, wanted, launched.hosts);
  const Placement& placement = placed.report.placement;
  const std::vector<std::string>& names = placed.report.host_names;
  if (!names.empty() && std::cmp_not_equal(names.size(), launched.hosts))
    throw Error("run", cat("the inputs have ", count_of(names.size(), "host"), " and the job has ",
                           launched.hosts, "; name the job's hosts with --nodes"));
  const int host = names.empty() ? launched.rank / launched.ranks_per_host : own_host(names);
  const PlacedRank& own =
      *(std::ranges::find(placement.ranks, host, &PlacedRank::host) + launched.local_rank);
  if (!placed.from_device_lists) require_plain_device_lists(placement.hip_visible_devices[host]);
  if (launched.is_bound && launched.rank == 0)
    print_diagnostics({{"ranks-bound", Severity::note, "run",
                        "the launcher has bound each rank to CPUs. xtopo keeps that binding, "
                        "though it may be far from the rank's GPU",
                        "give srun --cpu-bind=none, or mpirun --bind-to none"}});
  const RankLaunch launch =
      launch_of(std::move(launched), own, placement.hip_visible_devices[host], options.command);
  if (!options.dry_run) execute(launch);
  write_report(options, launch);
  return kFine;
}

}  // namespace xtopo::cli
