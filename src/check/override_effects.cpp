// What an override changes for a job.
#include <algorithm>
#include <map>

#include "check/override_coverage.hpp"
#include "check/rules.hpp"
#include "topo/text.hpp"

namespace xtopo {
namespace {

/// Gathers the cases of each kind of change into one sentence.
class Changes {
 public:
  void compare(std::string_view what, std::string_view before, std::string_view after,
               std::string where) {
    if (before != after)
      cases_[cat(what, " from ", before, " to ", after)].push_back(std::move(where));
  }
  void compare_paths(std::string_view ends, const Path& before, const Path& after,
                     const std::string& where) {
    compare(cat(ends, " path class"), to_string(before.path_class), to_string(after.path_class),
            where);
    compare(cat(ends, " bandwidth"), to_string(before.bandwidth), to_string(after.bandwidth),
            where);
  }

  [[nodiscard]] std::vector<std::string> sentences() const {
    std::vector<std::string> all;
    all.reserve(cases_.size());
    for (const auto& [change, where] : cases_)
      all.push_back(cat(change, ": ", join_some(where, 4)));
    return all;
  }

 private:
  std::map<std::string, std::vector<std::string>> cases_;
};

std::string nic_label(const Paths& paths, std::size_t nic) {
  return cat("nic", paths.machine().nics[nic].dev.value_or(Dev{}));
}

std::string chosen_nics(const Paths& paths, std::size_t gpu) {
  std::vector<std::string> labels;
  for (const std::size_t nic : paths.local_nics(gpu).nics) labels.push_back(nic_label(paths, nic));
  return labels.empty() ? "none" : join(labels, "+");
}

/// Both have the same GPUs, but the file may have taken NICs out of use.
std::vector<std::string> list_changes(const Paths& before, const Paths& after) {
  const Machine& machine = before.machine();
  const std::vector<std::vector<std::size_t>> gpus = physical_gpus(machine);
  const auto label = [&](std::size_t gpu) { return cat("gpu", machine.gpus[gpu].dev); };
  const auto gdr = [](const Paths& paths, std::size_t gpu, std::size_t nic) {
    return paths.gdr(gpu, nic, Direction::receive).allowed ? "on" : "off";
  };

  Changes changes;
  for (const std::vector<std::size_t>& partitions : gpus) {
    const std::size_t gpu = partitions.front();
    for (const std::vector<std::size_t>& peer : gpus) {
      changes.compare_paths("GPU-GPU", before.gpu_to_gpu(gpu, peer.front()),
                            after.gpu_to_gpu(gpu, peer.front()),
                            cat(label(gpu), '-', label(peer.front())));
    }
    for (std::size_t now = 0; now < after.machine().nics.size(); ++now) {
      const std::size_t was =
          std::ranges::find(machine.nics, after.machine().nics[now].dev, &Nic::dev) -
          machine.nics.begin();
      if (was == machine.nics.size()) continue;
      const std::string pair = cat(label(gpu), '-', nic_label(after, now));
      changes.compare_paths("GPU-NIC", before.gpu_to_nic(gpu, was), after.gpu_to_nic(gpu, now),
                            pair);
      changes.compare("GPUDirect", gdr(before, gpu, was), gdr(after, gpu, now), pair);
    }
    changes.compare("NUMA node", cat(cpu_of(machine, machine.gpus[gpu]).numa),
                    cat(cpu_of(after.machine(), after.machine().gpus[gpu]).numa), label(gpu));
    changes.compare("NIC choice", chosen_nics(before, gpu), chosen_nics(after, gpu), label(gpu));
  }
  return changes.sentences();
}

}  // namespace

OverrideReport check_override(const Machine& system, const Machine& file,
                              const Settings& settings) {
  OverrideReport report;
  compare_devices(system, file, report);
  const Machine overlaid = overlay(system, file);
  find_contradictions(system, overlaid, report.findings);
  for (const int hosts : {1, 2}) {
    const Paths before(system, settings, {hosts});
    const Paths after(overlaid, settings, {hosts});
    if (hosts == 1) report.changes = list_changes(before, after);
    if (const std::optional<Rating> was = ring_rating(before))
      report.rings.push_back(
          {hosts, *was, ring_rating(after).value_or(Rating{{}, PathClass::dis, {}, {}})});
  }
  return report;
}

}  // namespace xtopo
