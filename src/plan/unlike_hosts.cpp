#include "plan/unlike_hosts.hpp"

#include <algorithm>
#include <numeric>

#include "plan/channels.hpp"
#include "topo/text.hpp"

namespace xtopo {

std::size_t common_channel_count(std::span<const Offer> offers) {
  std::size_t most = kDefaultRings;
  std::size_t multiple = 1;
  for (const Offer& offer : offers) {
    most = std::max<std::size_t>({most, offer.channels, offer.most});
    if (multiple <= kMaxChannels) multiple = std::lcm(multiple, offer.channels);
  }
  for (const Offer& offer : offers)
    most = std::min(most, offer.most == 0 ? kMaxChannels : offer.most);
  if (multiple <= most) return multiple;
  const std::size_t slowest = std::ranges::min(offers, {}, &Offer::bandwidth).channels;
  return slowest > most ? most : most / slowest * slowest;
}

Plan with_channel_count(const Paths& paths, Plan plan, std::size_t count) {
  if (count % plan.rings.size() == 0) {
    repeat_channels(plan, count);
    return plan;
  }
  Settings settings = paths.settings();
  settings.min_nchannels = settings.max_nchannels = static_cast<int>(count);
  return make_plan(Paths(paths.machine(), std::move(settings), paths.job()));
}

Rail rail_of(const Machine& machine, const Nic& nic) {
  // Numbers shift when a port is down, and buses between firmware releases. Names stay, unless they
  // end in a MAC or GUID.
  constexpr std::size_t kMacDigits = 12;
  const std::string name = nic.name.value_or("");
  const bool is_stable =
      !name.empty() && name.size() - name.find_last_not_of("0123456789abcdef") <= kMacDigits;
  const PciAddress slot = address_of(machine, nic).value_or(PciAddress{});
  const std::string key = nic.rail
                              ? cat(*nic.rail)
                              : cat(is_stable ? name : to_string(slot), ':', nic.port.value_or(0));
  const std::uint64_t hash = hash_text(key);
  return hash ^ hash >> 16 ^ hash >> 32 ^ hash >> 48;
}

RailMatch match_rails(std::span<const Rail> wanted, std::span<const Rail> entries) {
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
