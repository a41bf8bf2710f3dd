#include "exchange/exchange.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace xtopo {
namespace {

constexpr std::size_t kLongestMessage = 512;

/// The gather that a rank is waiting in. It has no padding, so no uninitialised byte is sent.
struct GatherRequest {
  std::uint64_t hash_of_ranks = 0;
  std::uint64_t ranks = 0;
  std::uint64_t bytes = 0;
  auto operator<=>(const GatherRequest&) const = default;
};

}  // namespace

Exchange::Exchange(const Group& group) : group_(group) {
  if (number(group.rank) < 0 || number(group.rank) >= group.ranks)
    throw std::invalid_argument(cat("a job of ", group.ranks, " ranks has no rank ", group.rank));
  if (group.ranks > 1 && !group.all_gather)
    throw std::invalid_argument("a job of several ranks needs an all-gather");
  everyone_ = IndexRange<Rank>(group.ranks).to_vector();
  message_.reserve(kLongestMessage);  // The failure may be that memory has run out.
}

void Exchange::attempt(const std::function<void()>& step) {
  if (!failure_) run_and_keep_failure(step);
}

void Exchange::run_and_keep_failure(const std::function<void()>& step) {
  const auto keep_first = [&](std::string_view message) {
    if (ended_) throw;
    if (failure_) return;
    failure_ = std::current_exception();
    message_ = message.empty() ? "a callback threw" : message.substr(0, kLongestMessage);
  };
  try {
    step();
  } catch (const std::exception& error) {
    keep_first(error.what());
  } catch (...) {
    keep_first("");
  }
}

void Exchange::report(const Findings& findings) const {
  if (group_.report) std::ranges::for_each(findings, group_.report);
}

Rows Exchange::gather(std::span<const std::byte> record) {
  const RecordHeader own{group_.rank, static_cast<std::uint32_t>(message_.size())};
  std::vector<std::byte> row(sizeof own + record.size());
  std::memcpy(row.data(), &own, sizeof own);
  std::ranges::copy(record, row.begin() + sizeof own);
  Rows rows = gather_among(everyone_, row);

  for (const Rank rank : everyone_) {
    const auto header = rows.get<RecordHeader>(number(rank), 0);
    if (header.sender != rank || header.failure > kLongestMessage) throw_bad_record(rank, "record");
    if (header.failure == 0) continue;
    std::vector<std::byte> message(header.failure);
    if (rank == group_.rank)
      std::memcpy(message.data(), message_.data(), std::min(message.size(), message_.size()));
    message = merge(std::move(message));
    const std::string text(reinterpret_cast<const char*>(message.data()), message.size());
    ended_ = failure_ ? failure_
                      : std::make_exception_ptr(PeerError(cat("rank ", rank, " failed"), text));
    std::rethrow_exception(ended_);
  }
  if (failure_) std::rethrow_exception(failure_);  // The all-gather has lost this rank's own row.
  return rows;
}

Rows Exchange::gather_among(std::span<const Rank> ranks, std::span<const std::byte> row) {
  if (ended_) std::rethrow_exception(ended_);
  Rows rows(ranks.size(), row.size());
  try {
    if (ranks.size() == 1) {
      std::ranges::copy(row, rows.bytes().begin());
    } else if (group_.whole_job_only) {
      gather_through_job(ranks, row, rows);
    } else {
      group_.all_gather(ranks, row, rows.bytes());
    }
  } catch (...) {
    if (group_.whole_job_only || ranks.size() == everyone_.size())
      ended_ = std::current_exception();
    throw;
  }
  return rows;
}

/// Each round is two gathers over the job. In the first, every rank says which gather it is waiting
/// in. The second carries the rows of all the gathers whose ranks have all arrived. The other ranks
/// ask again. Set-up ends with a gather of every rank, so all leave in the same round.
void Exchange::gather_through_job(std::span<const Rank> ranks, std::span<const std::byte> row,
                                  Rows& rows) {
  const auto gather_all = [&](std::span<const std::byte> send) {
    Rows all(everyone_.size(), send.size());
    group_.all_gather(everyone_, send, all.bytes());
    return all;
  };
  const GatherRequest own{hash_bytes(std::as_bytes(ranks)), ranks.size(), row.size()};
  for (bool is_complete = false; !is_complete;) {
    const Rows requests = gather_all(std::as_bytes(std::span(&own, 1)));
    std::map<GatherRequest, std::size_t> arrived;
    std::size_t width = 0;
    for (std::size_t rank = 0; rank < requests.size(); ++rank) {
      const auto request = requests.get<GatherRequest>(rank, 0);
      if (++arrived[request] == request.ranks) width = std::max<std::size_t>(width, request.bytes);
    }
    if (width == 0 || width > kMaxFileBytes)
      throw Error("the all-gather", "what it returned is not what the ranks sent");
    is_complete = arrived[own] == ranks.size();
    std::vector<std::byte> padded(width);
    if (is_complete) std::ranges::copy(row, padded.begin());
    const Rows all = gather_all(padded);
    for (std::size_t i = 0; is_complete && i < ranks.size(); ++i)
      std::ranges::copy(all.row(number(ranks[i])).first(row.size()), &rows.bytes()[i * row.size()]);
  }
}

std::vector<std::byte> Exchange::merge(std::vector<std::byte> bytes) {
  // If every gather is over the whole job, a tree only adds gathers.
  const std::int64_t fan_out = group_.whole_job_only ? std::int64_t{group_.ranks} + 1 : 8;
  // Merges the bytes of this rank and its siblings, which are `stride` ranks apart.
  const auto merge_level = [&](std::int64_t stride) {
    const std::int64_t first = number(rank()) / (stride * fan_out) * (stride * fan_out);
    const std::int64_t end = std::min<std::int64_t>(first + stride * fan_out, group_.ranks);
    // This runs even after a failure, because the siblings are waiting.
    run_and_keep_failure([&] {
      std::vector<Rank> siblings;
      for (std::int64_t other = first; other < end; other += stride)
        siblings.push_back(static_cast<Rank>(other));
      const Rows rows = gather_among(siblings, bytes);
      for (std::size_t sibling = 0; sibling < rows.size(); ++sibling)
        std::ranges::transform(bytes, rows.row(sibling), bytes.begin(), std::bit_or());
    });
  };
  std::int64_t stride = 1;
  for (; stride < group_.ranks && number(rank()) % stride == 0; stride *= fan_out)
    merge_level(stride);
  for (stride /= fan_out; stride > 0; stride /= fan_out) {
    if (stride * fan_out < group_.ranks) merge_level(stride);  // The top level is already merged.
  }
  return bytes;
}

void throw_bad_record(Rank sender, std::string_view what) {
  throw Error("the all-gather",
              cat("what it returned for rank ", sender, " is not that rank's ", what));
}

std::uint64_t hash_bytes(std::span<const std::byte> bytes) {
  return hash_text({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace xtopo
