#include "exchange/negotiation.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "job/agreement.hpp"

namespace xtopo {
namespace {

bool makes_sense(const HostOffer& offer) {
  const std::size_t channels = offer.own.first.size();
  return channels > 0 && channels <= kMaxChannels && offer.own.second.size() == channels &&
         (offer.own.last.empty() || offer.own.last.size() == channels) && offer.most_channels > 0 &&
         offer.most_channels <= kMaxChannels && !offer.ports.empty() &&
         offer.bandwidth > Bandwidth{};
}

}  // namespace

std::vector<DomainOffer> negotiate(Exchange& exchange, const SharedBytes& shared,
                                   PlannedKind& own) {
  std::vector<DomainOffer> received;
  std::optional<Agreement> agreement;
  Proposal proposal;
  exchange.attempt([&] {
    std::vector<HostOffer> offers;
    for (const Bytes& bytes : shared.bytes) {
      offers.push_back(received.emplace_back(decode_as<DomainOffer>(bytes)).offer);
      if (!makes_sense(offers.back())) throw_bad_record(shared.senders[offers.size() - 1], "offer");
    }
    agreement.emplace(offers, std::vector{&own}, [&](std::size_t kind) {
      return cat("the host of rank ", shared.senders[kind]);
    });
    proposal = agreement->propose().front();
  });
  // This gather throws on every rank if the offers have nothing in common.
  const Rows proposed = exchange.gather_one(proposal);
  std::set<Proposal> proposals;
  for (const Rank rank : exchange.everyone()) proposals.insert(proposed.record<Proposal>(rank));
  agreement.value().accept({proposals.begin(), proposals.end()});
  while (!agreement.value().is_settled()) {
    Agreement::Scores least{};
    exchange.attempt([&] { least = agreement.value().try_round(); });
    const Rows rows = exchange.gather_one(least);
    for (const Rank rank : exchange.everyone())
      std::ranges::transform(least, rows.record<Agreement::Scores>(rank), least.begin(),
                             std::ranges::min);
    agreement.value().record(least);
  }
  exchange.attempt([&] { agreement.value().apply(); });
  return received;
}

}  // namespace xtopo
