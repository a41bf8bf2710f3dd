#include "job/agreement.hpp"

#include <algorithm>
#include <numeric>

#include "plan/channels.hpp"

namespace xtopo {

namespace {

std::size_t common_channel_count(std::span<const ChannelOffer> offers) {
  std::size_t most = kDefaultRings;
  std::size_t multiple = 1;
  for (const ChannelOffer& offer : offers) {
    most = std::max<std::size_t>({most, offer.channels, offer.most});
    if (multiple <= kMaxChannels) multiple = std::lcm(multiple, offer.channels);
  }
  for (const ChannelOffer& offer : offers)
    most = std::min(most, offer.most == 0 ? kMaxChannels : offer.most);
  if (multiple <= most) return multiple;
  const std::size_t slowest = std::ranges::min(offers, {}, &ChannelOffer::bandwidth).channels;
  return slowest > most ? most : most / slowest * slowest;
}

}  // namespace

std::size_t agree_on_channels(Exchange& exchange, const RankTable& ranks, const Plan& plan,
                              const Settings& settings) {
  const Rows rows = exchange.gather_one(
      ChannelOffer{plan.ring_rating.bandwidth, static_cast<std::uint32_t>(plan.rings.size()),
                   std::min<std::uint32_t>(settings.max_nchannels.value_or(0), kMaxChannels)});
  std::vector<ChannelOffer> offers;
  offers.reserve(ranks.domains());
  for (int domain = 0; domain < ranks.domains(); ++domain) {
    const Rank first = ranks.members(domain).front();
    const auto offer = rows.get<ChannelOffer>(number(first), sizeof(RecordHeader));
    const bool valid = offer.bandwidth >= Bandwidth{} && offer.channels > 0 &&
                       std::max(offer.channels, offer.most) <= kMaxChannels;
    if (!valid) throw_bad_record(first, "channel count");
    offers.push_back(offer);
  }
  return common_channel_count(offers);
}

}  // namespace xtopo
