// The limits that a network sets on a job, whose pods each count as one host.
#include "base/lists.hpp"
#include "job/domains.hpp"
#include "job/kinds.hpp"
#include "network/network.hpp"

namespace xtopo {

std::vector<Network::Host> ports_of_domains(const Job& job) {
  const std::vector<Network::Host> own = ports_of(*job.network, host_names(job));
  return transformed(domains_of(job), [&](const Domain& domain) {
    Network::Host whole{domain.members.front().host->name};
    for (const Host* host : domain.hosts()) {
      const std::vector<Network::Port>& ports = own[host - job.hosts.data()].ports;
      if (ports.empty() && !host->survey->machine.nics.empty()) return Network::Host{whole.name};
      whole.ports.insert(whole.ports.end(), ports.begin(), ports.end());
    }
    return whole;
  });
}

NetworkRating rate_network(const Job& job, int least_in_pod) {
  const std::vector<Network::Host> order = ports_of_domains(job);
  NetworkRating rating{rate_uplinks(*job.network, order, Traffic::ring),
                       rate_uplinks(*job.network, order, Traffic::all_to_all),
                       rate_uplinks(*job.network, order, Traffic::all_to_all_on_rails)};
  for (std::size_t i = 0; const Domain& domain : domains_of(job)) {
    std::optional<Bandwidth> rate = line_rate(order[i++]);
    if (!rate) continue;
    rate->gb_per_s *= std::max(1.0, least_in_pod / static_cast<double>(domain.hosts().size()));
    rating.slowest_host = std::min(*rate, rating.slowest_host.value_or(*rate));
  }
  return rating;
}

std::vector<std::optional<Bandwidth>> cable_limits(const Job& job) {
  const auto own = transformed(ports_of(*job.network, host_names(job)), line_rate);
  const auto of_domains = transformed(ports_of_domains(job), line_rate);
  const std::optional<Bandwidth> best = std::ranges::max(own);
  std::vector limits(own.size(), std::ranges::max(of_domains));
  for (std::size_t i = 0; const Domain& domain : domains_of(job)) {
    for (const Host* host : domain.hosts()) {
      const std::ptrdiff_t at = host - job.hosts.data();
      if (of_domains[i] && own[at] < best) limits[at] = of_domains[i];
    }
    ++i;
  }
  return limits;
}

}  // namespace xtopo
