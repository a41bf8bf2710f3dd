#include <algorithm>
#include <deque>
#include <map>

#include "base/text.hpp"
#include "job/kinds.hpp"
#include "place/order_search.hpp"
#include "plan/usable_nics.hpp"
#include "topo/finding_ids.hpp"
#include "topo/loss.hpp"
#include "topo/tree.hpp"
#include "xtopo/place.hpp"

namespace xtopo {
namespace {

constexpr std::int64_t kMostRanksPlaced = 1 << 20;

/// Like domains, which are rated once and get one arrangement.
struct DomainKind {
  std::string name;
  GroupRater rater;
  std::vector<const Site*> sites = {};
  Arrangement arrangement = {};
};

class Placer {
 public:
  explicit Placer(const PlaceOptions& options) : options_(options) {}

  Placement place(const Job& given) && {
    const Job job = edited(given, [&](Survey& host) {
      host.machine = without_needless_integrated_gpus(std::move(host.machine),
                                                      options_.ranks_per_host.value_or(1));
    });
    form_domains(job);
    group_kinds_ = group_kinds(options_, ranks_);
    std::map<std::vector<std::pair<int, std::size_t>>, std::vector<DomainKind*>> by_shape;
    for (int first = 0; PlacedDomain& domain : domains_) {
      domain.kind = &kind_of(domain);
      add_site(*domain.kind, layout_of(group_kinds_, first, domain.ranks));
      first += domain.ranks;
    }
    for (DomainKind& kind : kinds_) {
      std::vector<std::pair<int, std::size_t>> shape;
      for (const GroupRater::PhysicalGpu& gpu : kind.rater.gpus())
        shape.emplace_back(gpu.host, gpu.partitions.size());
      by_shape[shape].push_back(&kind);
    }
    for (const auto& [shape, kinds] : by_shape) arrange(kinds);
    result_.domains = static_cast<int>(domains_.size());
    rate_groups();
    for (const PlacedGroups& groups : result_.groups) {
      if (groups.slowest == Bandwidth{})
        result_.findings.push_back(
            {"no-ring", Severity::warning, "place",
             cat("some ", groups.name, " groups have no route between their ranks"),
             "see what `xtopo check --hosts 2` finds on these hosts"});
    }
    seat_ranks();
    return std::move(result_);
  }

 private:
  struct PlacedDomain {
    std::vector<const Host*> hosts;
    std::vector<int> numbers = {};  ///< Their positions among the job's hosts.
    int ranks = 0;
    DomainKind* kind = nullptr;
  };

  [[nodiscard]] int ranks_placed_on(const Host& host) const {
    require_one_host(host.survey->machine);
    const int gpus = ranks_on(*host.survey);
    const int ranks = options_.ranks_per_host.value_or(gpus);
    if (ranks < 1 || ranks > gpus)
      throw Error(host.name.empty() ? "place" : printable(host.name),
                  gpus == 0 ? "no GPU is visible"
                            : cat(ranks, " ranks cannot each have a GPU, since ",
                                  count_of(gpus, "GPU"), " can be seen"));
    return ranks;
  }

  void form_domains(const Job& job) {
    std::int64_t ranks = 0;
    for (const Host& host : job.hosts) ranks += std::int64_t{ranks_placed_on(host)} * host.count;
    if (ranks < 1 || ranks > kMostRanksPlaced)
      throw Error("place", cat("a job must have from 1 to ", kMostRanksPlaced, " ranks"));
    ranks_ = static_cast<int>(ranks);
    result_.hip_visible_devices.resize(job.size());

    for (const Domain& domain : domains_of(job)) {
      for (int copy = 0; copy < domain.copies; ++copy) {
        PlacedDomain& placed = domains_.emplace_back(PlacedDomain{domain.hosts()});
        for (const auto& [host, count, first] : domain.members) {
          for (int i = 0; i < count; ++i) placed.numbers.push_back(first + copy * count + i);
          placed.ranks += count * options_.ranks_per_host.value_or(ranks_on(*host->survey));
        }
      }
    }
  }

  DomainKind& kind_of(const PlacedDomain& domain) {
    const auto members = transformed(domain.hosts, &Host::survey);
    DomainKind*& known = kind_with_hosts_[members];
    if (known != nullptr) return *known;

    std::vector<std::set<PciAddress>> suspects(members.size());
    // If every GPU gets a rank, none can be avoided.
    if (options_.ranks_per_host)
      std::ranges::transform(members, suspects.begin(), devices_with_findings);
    Paths paths(machine_of(domain.hosts), members.front()->settings,
                {static_cast<int>(domains_.size()), ranks_});
    known = &kinds_.emplace_back(
        DomainKind{printable(domain.hosts.front()->name), GroupRater(std::move(paths), suspects)});
    return *known;
  }

  void add_site(DomainKind& kind, Layout layout) {
    if (std::ranges::any_of(kind.sites, [&](const Site* site) { return site->layout == layout; }))
      return;
    for (const std::vector<GroupPart>& parts : layout)
      uses_network_ = uses_network_ || std::ranges::any_of(parts, &GroupPart::elsewhere);
    kind.sites.push_back(&sites_.emplace_back(Site{&kind.rater, std::move(layout)}));
  }

  [[nodiscard]] OrderSearch search(std::vector<const Site*> sites) const {
    return {std::move(sites), group_kinds_,
            static_cast<std::size_t>(options_.ranks_per_host.value_or(ranks_))};
  }

  /// Hosts share one order, so that the ranks of a group that spans them are on one rail. A host
  /// takes an order of its own only if that speeds up the most important groups by a tenth.
  void arrange(const std::vector<DomainKind*>& kinds) {
    result_.exhaustive =
        result_.exhaustive && kinds.front()->rater.gpus().size() <= kMostGpusOrderedExactly;
    const Settings& settings = kinds.front()->rater.paths().settings();
    if (options_.other_hosts_unknown && uses_network_ && settings.cross_nic == 0) {
      for (DomainKind* kind : kinds) kind->arrangement = hips_order(kind->rater);
      return;
    }
    for (DomainKind* kind : kinds) kind->arrangement = search(kind->sites).best();
    if (kinds.size() == 1 || !uses_network_) return;

    std::vector<const Site*> all_sites;
    for (const DomainKind* kind : kinds)
      all_sites.insert(all_sites.end(), kind->sites.begin(), kind->sites.end());
    OrderSearch together = search(all_sites);
    const Arrangement common = together.best();
    const auto rating = [&](const DomainKind* kind, const Arrangement& arrangement) {
      return Bandwidth{search(kind->sites).score(arrangement).front()};
    };
    Bandwidth apart = rating(kinds.front(), kinds.front()->arrangement);
    for (const DomainKind* kind : kinds) apart = std::min(apart, rating(kind, kind->arrangement));
    const Bandwidth on_rails{together.score(common).front()};
    const bool may_cross = is_significant_gain(apart, on_rails) && settings.cross_nic != 0;
    std::vector<std::string> crossing;
    for (DomainKind* kind : kinds) {
      if (may_cross && rating(kind, common) < apart) {
        crossing.push_back(kind->name);
      } else {
        kind->arrangement = common;
      }
    }
    if (crossing.empty()) return;
    result_.findings.push_back(
        {"rails-cross", Severity::note, "hosts like " + join_some(crossing, 3),
         cat("their ranks have an order of their own, so some traffic between hosts changes rail. "
             "With one order for all, the slowest ",
             group_kinds_.front().name, " group would get ", on_rails, " in place of ", apart),
         "if rails are not connected to each other, set NCCL_CROSS_NIC=0"});
  }

  void rate_groups() {
    for (DomainKind& kind : kinds_) {
      OrderSearch own = search(kind.sites);
      const Score placed = own.score(kind.arrangement);
      const Score by_default = own.score(hips_order(kind.rater));
      for (std::size_t i = 0; i < group_kinds_.size(); ++i) {
        if (i == result_.groups.size())
          result_.groups.push_back({std::string(group_kinds_[i].name),
                                    group_kinds_[i].size,
                                    {placed[i]},
                                    {by_default[i]}});
        PlacedGroups& groups = result_.groups[i];
        groups.slowest = std::min(groups.slowest, {placed[i]});
        groups.by_default = std::min(groups.by_default, {by_default[i]});
      }
    }
  }

  struct SeatedHost {
    std::vector<PlacedRank> ranks;
    std::string devices;
  };

  [[nodiscard]] SeatedHost seat_host(const Paths& paths, const std::vector<GpuIndex>& gpus) const {
    const Machine& machine = paths.machine();
    const std::span used(gpus.data(),
                         options_.ranks_per_host ? *options_.ranks_per_host : gpus.size());
    SeatedHost host;
    for (CpuSet& cpus : share_cores(machine, used, options_)) {
      const GpuIndex index = used[host.ranks.size()];
      const Gpu& gpu = machine.gpus[index];
      PlacedRank& rank = host.ranks.emplace_back(
          PlacedRank{0, gpu.dev, cpu_of(machine, gpu).numa, std::move(cpus), {}});
      for (const NicIndex nic : paths.local_nics(index).nics)
        rank.nics.push_back(machine.nics[nic].name.value_or(""));
    }
    for (const GpuIndex index : gpus) {
      const Gpu& gpu = machine.gpus[index];
      host.devices += cat(host.devices.empty() ? "" : ",", gpu.hip_index.value_or(number(gpu.dev)));
    }
    return host;
  }

  void seat_ranks() {
    std::map<const DomainKind*, std::vector<SeatedHost>> seated;
    for (const DomainKind& kind : kinds_) {
      const Paths paths(with_only_usable_nics(kind.rater.paths()), kind.rater.paths().settings());
      for (const std::vector<GpuIndex>& gpus : gpus_by_host(kind.rater, kind.arrangement))
        seated[&kind].push_back(seat_host(paths, gpus));
    }
    for (const PlacedDomain& domain : domains_) {
      for (std::size_t i = 0; i < domain.numbers.size(); ++i) {
        const SeatedHost& host = seated[domain.kind][i];
        result_.hip_visible_devices[domain.numbers[i]] = host.devices;
        for (const PlacedRank& rank : host.ranks)
          result_.ranks.emplace_back(rank).host = domain.numbers[i];
      }
    }
  }

  const PlaceOptions& options_;
  int ranks_ = 0;
  bool uses_network_ = false;
  std::vector<PlacedDomain> domains_;
  std::vector<GroupKind> group_kinds_;
  std::deque<DomainKind> kinds_;  ///< In deques, since they are pointed at.
  std::deque<Site> sites_;
  std::map<std::vector<std::shared_ptr<const Survey>>, DomainKind*> kind_with_hosts_;
  Placement result_;
};

}  // namespace

Placement place(const Job& job, const PlaceOptions& options) { return Placer(options).place(job); }

}  // namespace xtopo
