// What each suspect costs, and so whether it is a warning.
//
// A suspect is tried twice: mended alone, which gives its `lost`; and left as the only fault. The
// second finds faults that hide each other, as two slow GPUs on one ring do.
#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "check/rules.hpp"

namespace xtopo {
namespace {

/// Each suspect takes two plans, so past this many, those of a kind are weighed as one.
constexpr std::size_t kMostWeighed = 16;

/// Which suspects are mended.
using Mended = std::vector<bool>;

/// The yields before and after a mend.
struct Gain {
  Yield before;
  Yield after;

  [[nodiscard]] Bandwidth amount() const {
    return {is_near(before.rings, after.rings) ? 0 : after.rings.gb_per_s - before.rings.gb_per_s};
  }
  [[nodiscard]] bool is_large() const {
    return is_a_tenth_above(after.rings, before.rings) || after.gpudirect > before.gpudirect;
  }
};

/// Plans the machine for one size of job, once for each set of mends.
class Trials {
 public:
  Trials(const Paths& paths, const Suspects& suspects, int hosts)
      : paths_(paths), suspects_(suspects), job_(paths.job()) {
    if (hosts != job_.hosts) job_ = {hosts};
  }

  const Yield& with(const Mended& mended) {
    if (const auto known = yields_.find(mended); known != yields_.end()) return known->second;
    Setup setup{paths_.machine(), paths_.settings()};
    for (std::size_t i = 0; i < mended.size(); ++i) {
      if (mended[i]) suspects_[i].mend(setup);
    }
    const Paths paths(std::move(setup.machine), std::move(setup.settings), job_);
    return yields_[mended] = yield_of(paths);
  }
  const Yield& with_all(bool mended) { return with(Mended(suspects_.size(), mended)); }
  /// With one suspect mended and the rest not, or the other way round.
  const Yield& with_only(std::size_t suspect, bool mended) {
    Mended set(suspects_.size(), !mended);
    set[suspect] = mended;
    return with(set);
  }

 private:
  const Paths& paths_;
  const Suspects& suspects_;
  Job job_;
  std::map<Mended, Yield> yields_;
};

/// What one suspect does to one size of job.
struct Effect {
  int hosts = 1;
  Gain first;  ///< If it is the first to be mended.
  Gain last;   ///< If it is the last.
  bool is_serious = false;

  [[nodiscard]] bool costs() const { return std::max(first.amount(), last.amount()).gb_per_s > 0; }
  /// Orders the effects of one suspect by how well they show it.
  [[nodiscard]] auto clarity() const {
    return std::tuple(is_a_tenth_above(first.after.rings, first.before.rings), is_serious, costs());
  }
};

std::vector<Effect> effects_of(Trials& trials, std::size_t suspects, int hosts) {
  std::vector<Effect> effects;
  Mended serious;
  for (std::size_t i = 0; i < suspects; ++i) {
    Effect effect{hosts,
                  {trials.with_all(false), trials.with_only(i, true)},
                  {trials.with_only(i, false), trials.with_all(true)}};
    effect.is_serious = effect.first.is_large() || effect.last.is_large();
    serious.push_back(effect.is_serious);
    effects.push_back(effect);
  }
  // Small faults may add up to a tenth.
  if (is_a_tenth_above(trials.with_all(true).rings, trials.with(serious).rings)) {
    for (Effect& effect : effects) effect.is_serious = effect.is_serious || effect.costs();
  }
  return effects;
}

std::string in_words(const Effect& effect) {
  const bool is_hidden = effect.first.amount() == Bandwidth{};
  const Gain& gain = is_hidden ? effect.last : effect.first;
  if (!effect.costs()) return effect.is_serious ? ". That costs GPUDirect" : "";
  return cat(is_hidden ? ". Another fault hides this one. With only this one left" : ". As it is",
             ", rings on ", count_of(effect.hosts, "host"), " deliver ", gain.before.rings,
             " in place of ", gain.after.rings);
}

Suspects merge_kinds(Suspects suspects) {
  Suspects merged;
  for (auto first = suspects.begin(); first != suspects.end();) {
    const auto end = std::find_if(first, suspects.end(), [&](const Suspect& other) {
      return other.finding.id != first->finding.id;
    });
    Findings findings;
    std::vector<Mend> mends;
    const bool quiet_if_free = first->quiet_if_free;
    for (; first != end; ++first) {
      findings.push_back(std::move(first->finding));
      mends.push_back(std::move(first->mend));
    }
    const auto mend_all = [mends](Setup& setup) {
      for (const Mend& mend : mends) mend(setup);
    };
    merged.push_back({as_one(findings), mend_all, quiet_if_free});
  }
  return merged;
}

}  // namespace

Yield yield_of(const Paths& paths) {
  Yield yield{ring_rating(paths).value_or(Rating{}).bandwidth};
  if (paths.job().hosts == 1) return yield;
  for (const GpuIndex gpu : paths.machine().gpus.indices()) {
    for (const Direction direction : {Direction::send, Direction::receive})
      yield.gpudirect += has_gpudirect(paths, gpu, direction) ? 1 : 0;
  }
  return yield;
}

bool is_a_tenth_above(Bandwidth better, Bandwidth worse) {
  return better > worse && 10 * (better.gb_per_s - worse.gb_per_s) >= worse.gb_per_s;
}

Diagnosis weigh(const Paths& paths, Suspects suspects, std::span<const int> host_counts) {
  if (suspects.size() > kMostWeighed) suspects = merge_kinds(std::move(suspects));
  Diagnosis diagnosis;
  std::vector<std::vector<Effect>> effects(suspects.size());
  for (const int hosts : host_counts) {
    Trials trials(paths, suspects, hosts);
    std::size_t i = 0;
    for (const Effect& effect : effects_of(trials, suspects.size(), hosts))
      effects[i++].push_back(effect);
    const Bandwidth now = trials.with_all(false).rings;
    diagnosis.deliveries.push_back({hosts, now, std::max(now, trials.with_all(true).rings)});
  }

  for (std::size_t i = 0; i < suspects.size(); ++i) {
    const Effect& effect = *std::ranges::max_element(effects[i], {}, &Effect::clarity);
    if (suspects[i].quiet_if_free && !effect.costs() && !effect.is_serious) continue;
    Finding& finding = diagnosis.findings.emplace_back(std::move(suspects[i].finding));
    if (effect.is_serious) finding.severity = std::max(finding.severity, Severity::warning);
    finding.lost = effect.first.amount();
    finding.message += in_words(effect);
  }
  return diagnosis;
}

}  // namespace xtopo
