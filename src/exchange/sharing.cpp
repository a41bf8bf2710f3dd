#include "exchange/sharing.hpp"

#include <algorithm>
#include <map>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace xtopo {
namespace {

/// Identifies some bytes. It has no padding, so no uninitialised byte is sent.
struct Label {
  std::uint64_t hash = 0;
  std::uint64_t size = 0;
  auto operator<=>(const Label&) const = default;
};

struct DomainLabel {
  Label label;
  NetworkAddress address;
};

Label label_of(std::span<const std::byte> bytes) { return {hash_bytes(bytes), bytes.size()}; }

/// Ranks that all hold the bytes that `label` describes.
struct Source {
  std::span<const Rank> ranks;
  Label label;
};

Bytes gather_stripes(Exchange& exchange, std::span<const Source> sources, const Bytes& own,
                     std::size_t width) {
  Bytes stripe;
  for (const Source& source : sources) {
    const auto at = std::ranges::find(source.ranks, exchange.rank());
    if (at == source.ranks.end()) continue;
    const std::size_t first = std::min(width * (at - source.ranks.begin()), own.size());
    stripe.assign(own.begin() + static_cast<std::ptrdiff_t>(first), own.end());
  }
  stripe.resize(width);
  const Rows rows = exchange.gather(stripe);
  Bytes all;
  for (const auto& [ranks, label] : sources) {
    const std::size_t end = all.size() + label.size;
    for (const Rank rank : ranks)
      std::ranges::copy(rows.row(number(rank)).subspan(sizeof(RecordHeader)),
                        std::back_inserter(all));
    all.resize(end);
  }
  return all;
}

/// Sends every rank the bytes of each source. The quickest way is one gather over the job, in which
/// each rank of a source sends a stripe of the bytes. If the job is large and few of its ranks
/// send, most of that gather is padding, and Exchange::merge() carries less.
std::vector<Bytes> deliver(Exchange& exchange, std::span<const Source> sources, const Bytes& own) {
  constexpr std::size_t kCheapBytes = std::size_t{1} << 18;
  constexpr std::size_t kCopiesInTree = 32;
  Bytes all;
  std::size_t width = 0;
  for (const auto& [ranks, label] : sources) {
    if (label.size > kMaxFileBytes) throw_bad_record(ranks.front(), "record");
    width = std::max<std::size_t>(width, (label.size + ranks.size() - 1) / ranks.size());
    const std::size_t end = all.size() + label.size;
    if (ranks.front() == exchange.rank()) all.insert(all.end(), own.begin(), own.end());
    all.resize(end);
  }
  const bool is_cheap =
      width * exchange.everyone().size() <= std::max(kCheapBytes, kCopiesInTree * all.size());
  all = is_cheap || exchange.whole_job_only() ? gather_stripes(exchange, sources, own, width)
                                              : exchange.merge(std::move(all));

  std::vector<Bytes> parts;
  auto next = all.begin();
  for (const auto& [ranks, label] : sources) {
    const Bytes& part = parts.emplace_back(next, next + static_cast<std::ptrdiff_t>(label.size));
    next += std::ssize(part);
    if (label_of(part) != label)
      exchange.attempt([sender = ranks.front()] { throw_bad_record(sender, "message"); });
  }
  return parts;
}

}  // namespace

SharedBytes share_by_domain(Exchange& exchange, const RankTable& ranks, const Bytes& own,
                            const NetworkAddress& address) {
  const Rows rows = exchange.gather_one(DomainLabel{label_of(own), address});
  SharedBytes shared;
  std::map<Label, int> kinds;
  std::vector<Source> sources;
  for (int domain = 0; domain < ranks.domains(); ++domain) {
    const std::span<const Rank> members = ranks.members(domain);
    const auto first = rows.record<DomainLabel>(members.front());
    for (const Rank member : members) {
      if (rows.record<DomainLabel>(member).label != first.label)
        throw Error(
            cat("ranks ", members.front(), " and ", member),
            "they have different plans for one host or pod; give them the same build of xtopo");
    }
    const auto [kind, is_new] = kinds.try_emplace(first.label, kinds.size());
    if (is_new) {
      sources.push_back({members, first.label});
      shared.senders.push_back(members.front());
    }
    shared.kind_of_domain.push_back(kind->second);
    shared.addresses.push_back(first.address);
  }
  shared.bytes = sources.size() > 1 ? deliver(exchange, sources, own) : std::vector<Bytes>{own};
  return shared;
}

Bytes broadcast(Exchange& exchange, const Bytes& own) {
  const Rows rows = exchange.gather_one(label_of(own));
  for (const Rank& rank : exchange.everyone()) {
    const Source source{{&rank, 1}, rows.record<Label>(rank)};
    if (source.label.size > 0) return deliver(exchange, {&source, 1}, own).front();
  }
  return {};
}

}  // namespace xtopo
