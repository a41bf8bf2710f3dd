#include "network/rail_match.hpp"

#include <algorithm>
#include <numeric>

namespace xtopo {

RailMatch match_rails(std::span<const RailTag> wanted, std::span<const RailTag> entries) {
  std::vector<std::size_t> order(wanted.size());
  std::iota(order.begin(), order.end(), 0);
  const auto fits = [&](std::size_t channel) { return entries[order[channel]] == wanted[channel]; };
  for (std::size_t channel = 0; channel < order.size(); ++channel) {
    for (std::size_t other = 0; other < order.size() && !fits(channel); ++other) {
      if (!fits(other) && entries[order[other]] == wanted[channel])
        std::swap(order[channel], order[other]);
    }
  }
  const bool perfect =
      std::ranges::equal(order, wanted, {}, [&](std::size_t own) { return entries[own]; });
  return {std::move(order), perfect};
}

}  // namespace xtopo
