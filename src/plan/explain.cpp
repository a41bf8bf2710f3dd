#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "plan/bounds.hpp"
#include "plan/ring_problem.hpp"
#include "topo/device_name.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

std::string name_gpus(const Paths& paths, const HopTable& hops, const RingProblem& problem,
                      const std::vector<solve::Vertex>& vertices) {
  const Machine& machine = paths.machine();
  const auto address = [&](solve::Vertex vertex) {
    const Gpu& gpu = machine.gpus[hops.gpus()[vertex - problem.first_inner()].front()];
    return cat(address_of(machine, gpu), host_suffix(machine, below(machine, gpu.pci)));
  };
  return cat(vertices.size() == 1 ? "GPU " : "the group of GPUs ",
             join_some(transformed(vertices, address), 4));
}

}  // namespace

Bound explain(const Paths& paths, const HopTable& hops, const RingProblem& problem,
              const solve::Proof& proof) {
  Bound bound;
  bound.bandwidth = {std::round(proof.bound * 1e5) / 1e5};
  std::vector<std::pair<solve::ResourceId, solve::Cost>> prices = proof.prices;
  std::ranges::sort(prices, {},
                    [](const auto& priced) { return std::pair(-priced.second, priced.first); });
  Bandwidth capacity;
  for (const auto& [resource, price] : prices) {
    const std::optional<LinkId> link = problem.resource_links[resource];
    if (!link && prices.size() == 1) return {bound.bandwidth, {}, kIndirectReason};
    if (link) bound.links.push_back(*link);
    capacity.gb_per_s += problem.capacities[resource];
  }

  if (bound.links.size() == 1) {
    const Link& link = paths.graph().links[bound.links.front()];
    const std::string gpu =
        link.from == link.to ? node_name(paths.machine(), paths.graph(), link.from) : "";
    if (link.kind == Link::Kind::inner_fabric)
      bound.reason = cat("every ring must pass through the partitions of ", gpu,
                         ", whose inner fabric carries ", capacity, " in all");
    if (link.kind == Link::Kind::staging)
      bound.reason = cat("every ring must be staged through host memory at ", gpu,
                         ", which copies ", capacity);
    if (!bound.reason.empty()) return bound;
  }
  const bool has_staging = std::ranges::any_of(bound.links, [&](LinkId link) {
    return paths.graph().links[link].kind == Link::Kind::staging;
  });
  const std::string links =
      bound.links.size() == 1
          ? cat("one link, which carries ", capacity)
          : cat(bound.links.size(), has_staging ? " links and staging copies" : " links",
                ", which together carry ", capacity);
  const std::string by = bound.links.size() == 1 ? " by " : " by one of ";
  switch (proof.kind) {
    case solve::Proof::Kind::leaving:
    case solve::Proof::Kind::entering: {
      const bool is_network = proof.vertices.front() < problem.first_inner();
      const bool leaves = (proof.kind == solve::Proof::Kind::leaving) != is_network;
      bound.reason =
          cat("every ring must ", leaves ? "leave " : "enter ",
              is_network ? "the host" : name_gpus(paths, hops, problem, proof.vertices), by, links);
      break;
    }
    case solve::Proof::Kind::inner_arcs:
      bound.reason = cat("every ring must make ", count_of(proof.cheapest, "hop"),
                         " between GPUs, over ", links);
      break;
    case solve::Proof::Kind::prices:
      // If all prices are equal, the cheapest tour's cost is simply a number of hops.
      bound.reason =
          prices.front().second - prices.back().second <= prices.front().second / 1000
              ? cat("every ring must make at least ",
                    count_of(std::lround(static_cast<double>(proof.cheapest) /
                                         static_cast<double>(prices.front().second)),
                             "hop"),
                    " over ", links)
              : cat("every ring must use some of ", links,
                    "; a ring that avoids the first of these links puts more load on the others");
      break;
  }
  return bound;
}

}  // namespace xtopo
