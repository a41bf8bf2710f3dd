#include "plan/explain.hpp"

#include <algorithm>
#include <cmath>

#include "topo/text.hpp"

namespace xtopo {
namespace {

std::string name_stops(const Paths& paths, const Hops& hops, const Problem& problem,
                       const std::vector<Stop>& stops) {
  std::vector<std::string> addresses;
  addresses.reserve(stops.size());
  for (const Stop stop : stops) {
    const Gpu& gpu = paths.machine().gpus[hops.gpus()[stop - problem.first_gpu()].front()];
    addresses.push_back(to_string(address_of(paths.machine(), gpu)));
  }
  return cat(stops.size() == 1 ? "GPU " : "the group of GPUs ", join_some(std::move(addresses), 4));
}

}  // namespace

Bound explain(const Paths& paths, const Hops& hops, const Problem& problem, const Proof& proof) {
  Bound bound;
  bound.bandwidth = {std::round(proof.bound * 1e5) / 1e5};
  std::vector<std::pair<ResourceId, Cost>> prices = proof.prices;
  std::ranges::sort(prices, {},
                    [](const auto& priced) { return std::pair(-priced.second, priced.first); });
  Bandwidth capacity;
  for (const auto& [resource, price] : prices) {
    bound.links.push_back(problem.resources[resource].link);
    capacity.gb_per_s += problem.resources[resource].capacity;
  }

  const std::string links =
      bound.links.size() == 1 ? cat("one link, which carries ", capacity)
                              : cat(bound.links.size(), " links, which together carry ", capacity);
  const std::string by = bound.links.size() == 1 ? " by " : " by one of ";
  switch (proof.kind) {
    case Proof::Kind::leaving:
    case Proof::Kind::entering: {
      const bool is_network = proof.stops.front() < problem.first_gpu();
      const bool leaves = (proof.kind == Proof::Kind::leaving) != is_network;
      bound.reason =
          cat("every ring must ", leaves ? "leave " : "enter ",
              is_network ? "the host" : name_stops(paths, hops, problem, proof.stops), by, links);
      break;
    }
    case Proof::Kind::all_hops:
      bound.reason = cat("every ring must make ", count_of(proof.cheapest, "hop"),
                         " between GPUs, over ", links);
      break;
    case Proof::Kind::prices:
      // Prices that are all equal only count links.
      bound.reason = prices.front().second - prices.back().second <= prices.front().second / 1000
                         ? cat("every ring must make at least ",
                               count_of(std::lround(static_cast<double>(proof.cheapest) /
                                                    static_cast<double>(prices.front().second)),
                                        "hop"),
                               " over ", links)
                         : cat("every ring needs some of ", links,
                               "; one that spares the first of them needs more of the rest");
      break;
  }
  return bound;
}

}  // namespace xtopo
