#include "job/agreement.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"

namespace xtopo {
namespace {

bool is_valid_pattern(const RailPattern& pattern) {
  const std::size_t channels = pattern.first.size();
  return channels > 0 && channels <= kMaxChannels && pattern.second.size() == channels &&
         (pattern.last.empty() || pattern.last.size() == channels);
}

}  // namespace

std::vector<DomainOffer> offers_in(const SharedBytes& offers) {
  std::vector<DomainOffer> all;
  for (const Bytes& bytes : offers.bytes) {
    const HostOffer& offer = all.emplace_back(decode_as<DomainOffer>(bytes)).offer;
    if (offer.channels == 0 || offer.most_channels == 0 || offer.ports.empty())
      throw_bad_record(offers.senders[all.size() - 1], "offer");
  }
  return all;
}

void agree_on_rails(Exchange& exchange, std::span<const Rank> senders,
                    std::span<const DomainOffer> offers, const Paths& paths, bool is_fixed,
                    Plan& plan) {
  Rank decider{};
  Bytes decided;
  exchange.attempt([&] {
    std::vector<HostOffer> all;
    for (const DomainOffer& domain : offers) all.push_back(domain.offer);
    require_common_network(
        all, [&](std::size_t kind) { return cat("the host of rank ", senders[kind]); });
    decider = senders[deciding_offer(all)];
    if (decider == exchange.rank()) decided = encode(decide_rails(paths, plan, is_fixed, all));
  });
  decided = broadcast(exchange, decided);
  exchange.attempt([&] {
    const auto pattern = decode_as<RailPattern>(decided);
    if (!is_valid_pattern(pattern)) throw_bad_record(decider, "choice of rails");
    plan = plan_to_rails(paths, std::move(plan), is_fixed, pattern);
  });
}

}  // namespace xtopo
