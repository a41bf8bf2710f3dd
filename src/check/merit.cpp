#include "check/merit.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "xtopo/plan.hpp"

namespace xtopo {

Bandwidth rating_or_zero(const Machine& machine, const Settings& settings, int hosts) {
  try {
    return make_plan(Paths(machine, settings, {hosts})).job_bandwidth;
  } catch (const Error&) {
    return {};
  }
}

std::size_t best_of(std::span<const Merit> merits) {
  std::vector<std::size_t> left(merits.size());
  std::iota(left.begin(), left.end(), 0);
  for (const auto rating : {&Merit::between_hosts, &Merit::within_host}) {
    Bandwidth most;
    for (const std::size_t at : left) most = std::max(most, merits[at].*rating);
    std::erase_if(left, [&](std::size_t at) { return !is_near(merits[at].*rating, most); });
  }
  return *std::ranges::max_element(left, {}, [&](std::size_t at) {
    return std::tuple(merits[at].gpus, merits[at].is_healthy, merits[at].hosts);
  });
}

}  // namespace xtopo
