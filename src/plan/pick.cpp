// Branch and bound: sets of GPUs are planned in order of their bounds, and skipped once they cannot
// beat the best so far.
#include "xtopo/pick.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "plan/subsets.hpp"
#include "topo/text.hpp"
#include "topo/wiring.hpp"

namespace xtopo {
namespace {

/// A plan for n GPUs costs n squared. All the subsets of 8 cost 4608.
constexpr std::int64_t kBudget = 20000;

struct Trial {
  Paths paths;
  Plan plan;
};

/// Lower is better. Bandwidths that differ only by rounding are equal.
auto score(const Subset& subset, const Rating& rating) {
  return std::tuple(-std::round(rating.bandwidth.gb_per_s * 1e6),
                    std::max(rating.between_gpus, PathClass::xgmi), rating.to_nics, subset.physical,
                    subset.numa_nodes);
}

/// Cuts subsets from a machine without copying the links of the GPUs that are left out.
class Cutter {
 public:
  explicit Cutter(const Paths& all) : all_(all), bare_(all.machine()) {
    spell_out_links(bare_);
    gpus_ = std::exchange(bare_.gpus, {});
  }

  [[nodiscard]] Trial try_subset(const Subset& subset) const {
    Machine machine = bare_;
    std::set<std::size_t> present;
    for (const std::size_t gpu : subset.gpus) {
      machine.gpus.push_back(gpus_[gpu]);
      present.insert(gpus_[gpu].pci);
    }
    // Each of the others stays as a stub with no rank, so that links to it are known to be dropped.
    for (const Gpu& gpu : gpus_) {
      if (present.insert(gpu.pci).second) machine.gpus.emplace_back().pci = gpu.pci;
    }
    Paths paths(std::move(machine), all_.settings(), all_.job());
    Plan plan = make_plan(paths);
    return {std::move(paths), std::move(plan)};
  }

 private:
  const Paths& all_;
  Machine bare_;
  std::vector<Gpu> gpus_;
};

Choice choice_from(const Trial& trial) {
  const Machine& machine = trial.paths.machine();
  Choice choice{{}, trial.plan.ring_rating, {}, {}, {}};
  std::vector<std::string> indices;
  std::set<std::size_t> nics;
  std::set<unsigned> cpus;
  for (std::size_t index = 0; index < machine.gpus.size(); ++index) {
    const Gpu& gpu = machine.gpus[index];
    choice.gpus.push_back(gpu.dev);
    indices.push_back(cat(gpu.hip_index.value_or(number(gpu.dev))));
    std::ranges::copy(cpus_of(cpu_of(machine, gpu)), std::inserter(cpus, cpus.end()));
    if (trial.plan.hosts == 1)
      std::ranges::copy(trial.paths.local_nics(index).nics, std::inserter(nics, nics.end()));
  }
  for (const Channel& ring : trial.plan.rings) {
    if (ring.entry && ring.exit) nics.insert({*ring.entry, *ring.exit});
  }
  choice.hip_visible_devices = join(indices, ",");
  for (const std::size_t nic : nics) choice.nics.push_back(machine.nics[nic]);
  choice.cpus.assign(cpus.begin(), cpus.end());
  return choice;
}

class Leader {
 public:
  [[nodiscard]] bool yields_to(const Subset& subset, const Rating& rating) const {
    return !choice || score(subset, rating) < score_;
  }
  void offer(const Subset& subset, const Trial& trial) {
    if (!yields_to(subset, trial.plan.ring_rating)) return;
    choice = choice_from(trial);
    score_ = score(subset, trial.plan.ring_rating);
  }

  std::optional<Choice> choice;

 private:
  decltype(score({}, {})) score_;
};

bool is_direct(const Rating& rating) { return rating.between_gpus <= PathClass::xgmi; }

}  // namespace

Pick pick(const Machine& machine, const Settings& settings, int count, int hosts) {
  const Paths all(machine, settings, {hosts});
  require_one_host(all.machine());
  const std::size_t allowed = all.machine().gpus.size();
  if (count < 1 || std::cmp_greater(count, allowed))
    throw Error(cat("pick ", count),
                allowed == 0 ? "no GPU is visible"
                             : cat("choose from 1 to ", allowed, ", the number that are visible"));

  // No ring has a better class to NICs than this.
  std::optional<PathClass> to_nics;
  for (std::size_t gpu = 0; hosts > 1 && gpu < allowed; ++gpu) {
    for (std::size_t nic = 0; nic < all.machine().nics.size(); ++nic)
      to_nics = std::min(to_nics.value_or(PathClass::dis), all.gpu_to_nic(gpu, nic).path_class);
  }

  const Subsets subsets = promising_subsets(all, count);
  const Cutter cutter(all);
  Leader best;
  Leader direct;
  bool exhaustive = subsets.complete;
  std::int64_t budget = kBudget;
  for (const Subset& subset : subsets.list) {
    const Rating hope{subset.bound, PathClass::xgmi, to_nics, {}};
    if (!best.yields_to(subset, hope) && !(subset.may_be_direct && direct.yields_to(subset, hope)))
      continue;
    if (budget <= 0) {
      exhaustive = exhaustive && subset.bound <= best.choice->rating.bandwidth;
      break;
    }
    budget -= static_cast<std::int64_t>(subset.physical * subset.physical);
    const Trial trial = cutter.try_subset(subset);
    best.offer(subset, trial);
    if (is_direct(trial.plan.ring_rating)) direct.offer(subset, trial);
  }
  return {best.choice.value(), exhaustive,
          is_direct(best.choice->rating) ? std::nullopt : direct.choice};
}

}  // namespace xtopo
