// Rates many hosts as one job: their best order, what they deliver, and which of them limit it.
#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "job/job.hpp"
#include "judge/steps.hpp"
#include "judge/wording.hpp"
#include "network/network.hpp"
#include "topo/finding_ids.hpp"
#include "topo/loss.hpp"

namespace xtopo {
namespace {

/// What the cables of each host carry. A pod's rings use the cables of all its hosts.
std::vector<std::optional<Bandwidth>> line_rates_of_domains(const Job& job,
                                                            const Network& network) {
  const std::vector<std::optional<Bandwidth>> own = line_rates(network, host_names(job));
  std::vector<std::optional<Bandwidth>> rates(own.size());
  for (const Domain& domain : domains_of(job)) {
    std::optional sum = Bandwidth{};
    for (const Host* host : domain.hosts()) {
      const std::optional<Bandwidth> rate = own[host - job.hosts.data()];
      sum = sum && rate ? std::optional(Bandwidth{sum->gb_per_s + rate->gb_per_s}) : std::nullopt;
    }
    for (const Domain::Members& some : domain.members) rates[some.host - job.hosts.data()] = sum;
  }
  return rates;
}

class JobRater {
 public:
  explicit JobRater(const JudgedHosts& judged)
      : judged_(judged),
        hosts_(judged.job.hosts),
        network_(judged.job.network ? *judged.job.network : no_network_),
        group_of_(hosts_.size()) {}

  JobRating rate() && {
    const std::vector<std::string> names = host_names(judged_.job);
    const bool uses_network = size_of(like_reference(judged_.job)).hosts > 1;
    const CablingFindings cabling = check_cabling(network_, names);
    result_.groups =
        compare_hosts(judged_, cabling.hosts,
                      line_rates_of_domains(judged_.job, uses_network ? network_ : no_network_));
    for (const HostGroup& group : result_.groups) {
      for (const std::size_t host : group.hosts) group_of_[host] = &group;
    }

    const OrderedHosts ordered = order_hosts(network_, names);
    const bool chooses = judged_.options.chooses_best && judged_.size < std::ssize(hosts_);
    result_.order =
        with_pods_together(judged_.job, chooses ? best_hosts(names, ordered.order) : ordered.order);
    add_all(result_.findings, cabling.switches);
    add_all(result_.findings, ordered.findings);
    const Job job = resized(subset_of(judged_.job, result_.order), judged_.size);
    rate_hosts(job);
    if (chooses) result_.bound = std::max(result_.bound, bound_on_any_choice());
    rate_network(job);
    std::ranges::stable_sort(result_.findings, std::greater{}, &Finding::severity);
    return std::move(result_);
  }

 private:
  [[nodiscard]] Job like_reference(const Job& job) const {
    return with_hosts_like(job, judged_.size, *judged_.kinds.front().first);
  }

  [[nodiscard]] std::vector<int> best_hosts(std::span<const std::string> names,
                                            const std::vector<int>& order) {
    std::vector<Bandwidth> rates;
    std::vector<bool> warnings;
    for (const HostGroup* group : group_of_) {
      rates.push_back(group->in_job);
      warnings.push_back(has_warning(group->findings));
    }
    std::vector<std::vector<int>> choices{
        choose_hosts(network_, names, rates, judged_.size, warnings)};
    if (std::ranges::count(hosts_, PodKey{0}, &Host::pod) == std::ssize(hosts_))
      return choices.front();
    // In pods, which hosts are chosen together matters more than how fast each is.
    std::vector<int> best_first = order;
    std::ranges::stable_sort(best_first, std::greater{}, [&](int host) { return merit_of(host); });
    std::vector<int> healthy = best_first;
    std::erase_if(healthy, [&](int host) { return warnings[host]; });
    if (std::ssize(healthy) >= judged_.size) choices.push_back(in_fewest_pods(healthy, order));
    choices.push_back(in_fewest_pods(best_first, order));
    const Job even = subset_of(judged_.job, with_pods_together(judged_.job, choices.back()));
    result_.bound = plan_job(like_reference(even)).bound;
    return std::ranges::max(choices, {}, [&](const std::vector<int>& choice) {
      return plan_job(subset_of(judged_.job, with_pods_together(judged_.job, choice)))
          .rating.bandwidth;
    });
  }

  /// Greater for a better host. It does not depend on the host's name or position.
  [[nodiscard]] std::tuple<Bandwidth, bool, std::ptrdiff_t> merit_of(std::size_t host) const {
    const auto kind = std::ranges::find(judged_.kinds, hosts_[host].survey,
                                        [](const RatedKind& each) { return each.first->survey; });
    return {group_of_[host]->in_job, !has_warning(group_of_[host]->findings),
            judged_.kinds.end() - kind};
  }

  /// Shares the job evenly among the fewest pods, because the smallest limits the rings. A worse
  /// pod gets the odd host. The chosen hosts keep their `order`.
  [[nodiscard]] std::vector<int> in_fewest_pods(std::span<const int> best_first,
                                                std::vector<int> order) const {
    const auto wanted = static_cast<std::size_t>(judged_.size);
    auto pods = by_domain(judged_.job, best_first);
    std::ranges::stable_sort(pods, std::greater{}, [&](const std::vector<std::size_t>& pod) {
      const std::size_t size = std::min(pod.size(), wanted);
      return std::tuple(size, merit_of(pod[size - 1]), merit_of(pod[(size - 1) / 2]));
    });
    std::size_t needed = 0;
    for (std::size_t hosts = 0; hosts < wanted; ++needed) hosts += pods[needed].size();
    std::set<std::size_t> chosen;
    for (std::size_t turn = 0; chosen.size() < wanted; ++turn) {
      const std::vector<std::size_t>& pod = pods[needed - 1 - turn % needed];
      if (turn / needed < pod.size()) chosen.insert(pod[turn / needed]);
    }
    std::erase_if(order, [&](int host) { return !chosen.contains(host); });
    return order;
  }

  /// No choice of this many hosts delivers more than the last of those with the highest bounds.
  [[nodiscard]] Bandwidth bound_on_any_choice() const {
    std::vector<Bandwidth> bounds;
    for (const RatedKind& kind : judged_.kinds)
      bounds.insert(bounds.end(), kind.hosts,
                    kind.first->pod == 0 ? kind.bound : judged_.kinds.front().bound);
    std::ranges::sort(bounds, std::greater{});
    return bounds[judged_.size - 1];
  }

  void rate_hosts(const Job& job) {
    const PlannedJob planned = plan_job(job);
    if (!planned.failure && !planned.rating.moves_data()) return;
    Bandwidth rating = planned.rating.bandwidth;
    for (const std::size_t host : result_.order)
      rating = judged_.on_true_wiring(hosts_[host], rating);
    result_.by_hosts = result_.delivered = rating;
    result_.bound = std::max(result_.bound, planned.bound);
    result_.domains = planned.domains.front().paths.job().hosts;
    find_limiting_hosts(planned);
    if (!planned.failure) add_plan_notes(planned);
  }

  /// Whether the job crosses rails, and which NICs its rings leave out and why.
  void add_plan_notes(const PlannedJob& planned) {
    Findings notes;
    for (const PlannedKind& kind : planned.domains) {
      for (const Finding& note : kind.required_plan().findings) {
        if (has_trait(note, kOfWholeJob)) notes.emplace_back(note).hosts = {kind.hosts.front()};
      }
    }
    for (Finding& note : merged_across_hosts(std::move(notes))) {
      const std::vector<std::string> examples = std::exchange(note.hosts, {});
      const bool is_on_all = examples.size() == planned.domains.size();
      note.where = is_on_all ? "the job" : "hosts like " + join_some(examples, 3);
      std::set<const Survey*> kinds;
      for (const std::string& name : examples) kinds.insert(is_on_all ? nullptr : kind_named(name));
      for (const std::size_t host : result_.order) {
        if (kinds.contains(hosts_[host].survey.get()))
          note.hosts.push_back(printable(hosts_[host].name));
      }
      result_.findings.push_back(std::move(note));
    }
  }

  [[nodiscard]] const Survey* kind_named(const std::string& name) const {
    return std::ranges::find(hosts_, name, [](const Host& host) { return printable(host.name); })
        ->survey.get();
  }

  /// Lists every host that is as slow as the slowest. If the job is slower than any single host
  /// explains, lists every host that loses bandwidth, and the hosts of the limiting kind.
  void find_limiting_hosts(const PlannedJob& joint) {
    const auto rate_of = [&](std::size_t host) { return group_of_[host]->in_job; };
    const Bandwidth least = rate_of(std::ranges::min(result_.order, {}, rate_of));
    const bool is_joint = !is_near(joint.rating.bandwidth, least);
    const Survey* const limiting = kind_named(joint.domains[joint.limiting].hosts.front());
    std::vector<std::string> names;
    for (const std::size_t host : result_.order) {
      const bool loses_bandwidth = group_of_[host]->lost > Bandwidth{};
      if (is_joint ? loses_bandwidth || hosts_[host].survey.get() == limiting
                   : loses_bandwidth && is_near(least, rate_of(host))) {
        result_.limited_by.push_back(host);
        names.push_back(printable(hosts_[host].name));
      }
    }
    if (!is_joint) return;
    result_.findings.push_back(
        joint.failure
            ? Finding("host-unusable", Severity::error, "the job",
                      cat("it would not start: ", joint.failure->what()),
                      "leave one of those hosts out")
            : Finding("host-slow", Severity::warning, "the job",
                      cat("its hosts differ in several ways, and the rings that they can all run "
                          "deliver only ",
                          joint.rating.bandwidth),
                      "fix the hosts that differ, or leave some out",
                      Bandwidth{least.gb_per_s - joint.rating.bandwidth.gb_per_s}));
    result_.findings.back().hosts = std::move(names);
  }

  void rate_network(const Job& job) {
    const std::vector<std::string> order = host_names(job);
    add_all(result_.findings, check_fabrics(network_, order));
    NetworkRating& network = result_.network;
    network = {rate_uplinks(network_, order, Traffic::ring),
               rate_uplinks(network_, order, Traffic::all_to_all),
               rate_uplinks(network_, order, Traffic::all_to_all_on_rails),
               {}};
    // Hops within a pod use no uplink, and which of its leaves its other hops use is not known.
    for (const Domain& pod : network.ring ? domains_of(job) : std::vector<Domain>{}) {
      if (pod.members.size() > 1 &&
          leaf_crossings(network_, transformed(pod.hosts(), &Host::name)) > 0)
        network.ring.reset();
    }
    if (!result_.by_hosts || result_.domains == 1) return;
    // The slowest cables count, even if resizing the job has left their host out.
    for (const Job& hosts : {job, subset_of(judged_.job, result_.order)}) {
      for (const std::optional<Bandwidth> rate : line_rates_of_domains(hosts, network_)) {
        if (rate) network.slowest_host = std::min(*rate, network.slowest_host.value_or(*rate));
      }
    }

    const Bandwidth offered = through(network, {}, *result_.by_hosts);
    const std::optional<UplinkLimit>& ring = network.ring;
    result_.delivered = through(network, ring, offered);
    if (!ring || is_near(ring->per_host, offered)) return;
    result_.limited_by.clear();
    result_.findings.push_back(
        {"uplinks-slow", severity_of_loss(ring->per_host, offered), ring->limited_by,
         cat("the uplinks limit rings to ", ring->per_host, ", and the hosts could send ", offered),
         "add or fix uplinks, or run on hosts under fewer switches",
         Bandwidth{offered.gb_per_s - ring->per_host.gb_per_s}});
  }

  const JudgedHosts& judged_;
  const std::vector<Host>& hosts_;
  const Network no_network_;
  const Network& network_;
  std::vector<const HostGroup*> group_of_;
  JobRating result_;
};

}  // namespace

JobRating rate_job(const JudgedHosts& judged) { return JobRater(judged).rate(); }

}  // namespace xtopo
