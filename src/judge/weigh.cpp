// Measures what each suspected fault costs, which decides whether its finding is a warning.
//
// Each suspect is rated twice: as the only one repaired, which gives its finding's `lost`, and as
// the only fault left. The second trial finds faults that hide each other, such as two slow GPUs on
// one ring.
#include <algorithm>
#include <map>

#include "judge/rules.hpp"
#include "predict/traffic_ratings.hpp"

namespace xtopo {
namespace {

/// Each suspect needs two plans, so above this count, suspects with one finding id are merged.
constexpr std::size_t kMostWeighed = 16;

/// For each suspect, whether it is repaired.
using Repaired = std::vector<bool>;

/// The ring bandwidth and the GPUDirect coverage that a TrialHost gives a job.
struct TrialRating {
  Bandwidth rings;    ///< 0 if there is no ring.
  int gpudirect = 0;  ///< GPUs with GPUDirect, counted once per direction. 0 on one host.
};

TrialRating rate_trial(TrialHost host, int hosts) {
  const PlannedJob planned =
      plan_like_hosts(std::move(host.machine), std::move(host.settings), hosts);
  const Paths& paths = planned.domains.front().paths;
  TrialRating rating{planned.rating.bandwidth};
  if (paths.job().hosts == 1) return rating;
  for (const GpuIndex gpu : paths.machine().gpus.indices()) {
    for (const Direction direction : {Direction::send, Direction::receive})
      rating.gpudirect += has_gpudirect(paths, gpu, direction) ? 1 : 0;
  }
  return rating;
}

/// The ratings before and after a repair.
struct Gain {
  TrialRating before;
  TrialRating after;

  [[nodiscard]] Bandwidth amount() const {
    return {is_near(before.rings, after.rings) ? 0 : after.rings.gb_per_s - before.rings.gb_per_s};
  }
  [[nodiscard]] bool is_large() const {
    return is_significant_gain(after.rings, before.rings) || after.gpudirect > before.gpudirect;
  }
};

/// Rates the machine for one job size, and caches the rating of each set of repairs.
class Trials {
 public:
  Trials(const Survey& host, const Paths& paths, const Suspects& suspects, int hosts)
      : host_(host), paths_(paths), suspects_(suspects), hosts_(hosts) {}

  const TrialRating& with(const Repaired& repaired) {
    if (const auto known = ratings_.find(repaired); known != ratings_.end()) return known->second;
    return ratings_[repaired] = rate_trial(host_with(repaired), hosts_);
  }
  [[nodiscard]] TrialHost host_with(const Repaired& repaired) const {
    TrialHost trial{paths_.machine(), paths_.settings()};
    for (std::size_t i = 0; i < repaired.size(); ++i) {
      if (repaired[i]) suspects_[i].repair(trial);
    }
    // GPUs that the job does not use still take their places in a pod. `Paths` has left them out.
    const Machine& whole = host_.machine;
    if (pod_of(whole, host_.settings) == 0) return trial;
    for (const Gpu& gpu : whole.gpus) {
      if (gpu.rank) continue;
      const PciIndex pci = graft(trial.machine, whole, below(whole, gpu.pci)).pci.value();
      trial.machine.gpus.emplace_back(gpu).pci = pci;
    }
    return trial;
  }
  const TrialRating& with_all(bool repaired) { return with(Repaired(suspects_.size(), repaired)); }
  /// With one suspect repaired and the rest not, or the other way round.
  const TrialRating& with_only(std::size_t suspect, bool repaired) {
    Repaired set(suspects_.size(), !repaired);
    set[suspect] = repaired;
    return with(set);
  }

 private:
  const Survey& host_;
  const Paths& paths_;
  const Suspects& suspects_;
  int hosts_;
  std::map<Repaired, TrialRating> ratings_;
};

/// What one suspect does to one size of job.
struct Effect {
  int hosts = 1;
  Gain first;  ///< From repairing this suspect before any other.
  Gain last;   ///< From repairing this suspect after all the others.
  bool is_serious = false;

  [[nodiscard]] bool costs() const { return std::max(first.amount(), last.amount()).gb_per_s > 0; }
  /// Ranks a suspect's effects at different job sizes. The finding describes the highest.
  [[nodiscard]] auto clarity() const {
    return std::tuple(is_significant_gain(first.after.rings, first.before.rings), is_serious,
                      costs());
  }
};

std::vector<Effect> effects_of(Trials& trials, std::size_t suspects, int hosts) {
  std::vector<Effect> effects;
  for (std::size_t i = 0; i < suspects; ++i) {
    const Gain first{trials.with_all(false), trials.with_only(i, true)};
    const Gain last{trials.with_only(i, false), trials.with_all(true)};
    effects.push_back({hosts, first, last, first.is_large() || last.is_large()});
  }
  // Faults that are each below the 10% threshold are serious if together they reach it.
  const Repaired serious = transformed(effects, &Effect::is_serious);
  if (is_significant_gain(trials.with_all(true).rings, trials.with(serious).rings)) {
    for (Effect& effect : effects) effect.is_serious = effect.is_serious || effect.costs();
  }
  return effects;
}

void describe_effect(const Effect& effect, Finding& finding) {
  const bool is_hidden = effect.first.amount() == Bandwidth{};
  const Gain& gain = is_hidden ? effect.last : effect.first;
  if (effect.costs()) {
    finding.add_detail(cat(
        is_hidden ? "Another fault hides this one. By itself, this one reduces" : "This reduces",
        " ring bandwidth on ", count_of(effect.hosts, "host"), " from ", gain.after.rings, " to ",
        gain.before.rings));
  } else if (effect.is_serious) {
    finding.add_detail("That turns GPUDirect off");
  }
}

/// Merges each run of suspects that have one finding id.
Suspects merge_by_id(const Suspects& suspects) {
  Suspects merged;
  for (auto first = suspects.begin(); first != suspects.end();) {
    const Suspects run(first, std::find_if(first, suspects.end(), [&](const Suspect& other) {
                         return other.finding.id != first->finding.id;
                       }));
    Suspect& all = merged.emplace_back(*first);
    all.finding = as_one(transformed(run, &Suspect::finding));
    all.repair = [run](TrialHost& trial) {
      for (const Suspect& suspect : run) suspect.repair(trial);
    };
    first += std::ssize(run);
  }
  return merged;
}

}  // namespace

Weighing weigh(const Survey& host, const Paths& paths, Suspects suspects,
               std::span<const int> host_counts) {
  if (suspects.size() > kMostWeighed) suspects = merge_by_id(suspects);
  Weighing weighing;
  std::vector<std::vector<Effect>> effects(suspects.size());
  for (const int hosts : host_counts) {
    Trials trials(host, paths, suspects, hosts);
    const std::vector<Effect> at_size = effects_of(trials, suspects.size(), hosts);
    for (std::size_t i = 0; i < at_size.size(); ++i) effects[i].push_back(at_size[i]);
    const Bandwidth now = trials.with_all(false).rings;
    weighing.deliveries.push_back({hosts, now, std::max(now, trials.with_all(true).rings)});
    if (hosts == 1 && now > Bandwidth{}) {
      const auto rate = [&](bool repaired) {
        TrialHost trial = trials.host_with(Repaired(suspects.size(), repaired));
        return rate_all_to_all(Paths(std::move(trial.machine), std::move(trial.settings)));
      };
      const Bandwidth as_it_is = rate(false);
      weighing.all_to_all = {1, as_it_is,
                             suspects.empty() ? as_it_is : std::max(as_it_is, rate(true))};
    }
  }

  for (std::size_t i = 0; i < suspects.size(); ++i) {
    const Effect& effect = *std::ranges::max_element(effects[i], {}, &Effect::clarity);
    if (suspects[i].quiet_if_free && !effect.costs() && !effect.is_serious) continue;
    Finding& finding = weighing.findings.emplace_back(std::move(suspects[i].finding));
    if (effect.is_serious) finding.severity = std::max(finding.severity, Severity::warning);
    finding.lost = effect.first.amount();
    describe_effect(effect, finding);
    if (suspects[i].is_in_file && finding.severity != Severity::note)
      weighing.lost_to_file = std::max(weighing.lost_to_file, effect.first.amount());
  }
  return weighing;
}

}  // namespace xtopo
