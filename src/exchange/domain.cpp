// The all-gather within one domain (a host or a pod), which gives all its ranks the same machine.
#include <algorithm>

#include "base/text.hpp"
#include "exchange/fusion.hpp"
#include "exchange/rank_table.hpp"
#include "exchange/wire_format.hpp"

namespace xtopo {
namespace {

/// `row` is padded to the length of the domain's longest description.
RankDescription read_description(std::span<const std::byte> row, const Rows& infos, Rank sender) {
  const auto info = infos.record<RankInfo>(sender);
  const std::span<const std::byte> bytes = row.first(info.description_size);
  std::optional<RankDescription> description =
      hash_bytes(bytes) == info.description_hash ? decode(bytes) : std::nullopt;
  if (!description || description->machine.gpus.front().rank != sender)
    throw_bad_record(sender, "description");
  return std::move(*description);
}

void require_same_settings(const Assignments& first, Rank first_rank, const Assignments& second,
                           Rank second_rank) {
  if (first.size() != second.size()) throw_bad_record(second_rank, "description");
  const auto [one, other] =
      std::ranges::mismatch(first, second, {}, &Assignment::value, &Assignment::value);
  if (one == first.end()) return;
  throw Error(cat("ranks ", first_rank, " and ", second_rank),
              cat(one->name, " is ", one->value, " for one and ", other->value,
                  " for the other; ranks that plan together need the same value"));
}

}  // namespace

Machine gather_domain(Exchange& exchange, std::span<const Rank> members, const Rows& infos,
                      std::vector<std::byte> description) {
  std::size_t longest = 0;
  for (const Rank member : members)
    longest = std::max<std::size_t>(longest, infos.record<RankInfo>(member).description_size);
  description.resize(std::max<std::size_t>(longest, 1));
  const Rows rows = exchange.gather_among(members, description);

  Assignments settings;
  std::vector<Machine> machines;
  for (std::size_t i = 0; i < members.size(); ++i) {
    RankDescription next = read_description(rows.row(i), infos, members[i]);
    if (i == 0) settings = next.planning_settings;
    require_same_settings(settings, members.front(), next.planning_settings, members[i]);
    machines.push_back(std::move(next.machine));
  }
  return fuse(std::move(machines));
}

}  // namespace xtopo
