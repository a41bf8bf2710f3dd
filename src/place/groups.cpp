#include "place/group_rater.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

std::vector<GroupPart> pairs_of_stages(const GroupKind& kind, int first, int count) {
  std::vector<GroupPart> parts;
  for (int member = 0; member < count; ++member) {
    const int stage = (first + member) / kind.stride;
    if (stage > 0 && member < kind.stride) parts.push_back({{member}, 1});
    if (stage + 1 == kind.size) continue;
    parts.push_back(member + kind.stride < count ? GroupPart{{member, member + kind.stride}}
                                                 : GroupPart{{member}, 1});
  }
  return parts;
}

std::vector<GroupPart> parts_of_groups(const GroupKind& kind, int first, int count) {
  std::map<int, GroupPart> by_first_rank;
  for (int rank = first; rank < first + count; ++rank)
    by_first_rank[rank - rank / kind.stride % kind.size * kind.stride].members.push_back(rank -
                                                                                         first);
  std::vector<GroupPart> parts;
  for (auto& [rank, part] : by_first_rank) {
    part.elsewhere = kind.size - static_cast<int>(part.members.size());
    if (kind.traffic == GroupTraffic::rings) part.elsewhere = std::min(part.elsewhere, 1);
    parts.push_back(std::move(part));
  }
  std::ranges::sort(parts);
  return parts;
}

}  // namespace

// Megatron-Core numbers ranks by tensor, context, data and pipeline, the first varying fastest. For
// its expert layers, the expert index takes the place of the context index.
std::vector<GroupKind> group_kinds(const PlaceOptions& options, int ranks) {
  const int tensor = options.tensor;
  if (std::min({tensor, options.context, options.expert, options.pipeline}) < 1)
    throw Error("place", "each group's size must be at least 1");
  for (const auto& [name, size] :
       {std::pair("cp", options.context), std::pair("ep", options.expert)}) {
    if (ranks % tensor != 0 || ranks / tensor % size != 0 ||
        ranks / tensor / size % options.pipeline != 0)
      throw Error("place", cat("the job has ", count_of(ranks, "rank"),
                               ", which is no multiple of tp ", tensor, " × ", name, ' ', size,
                               " × pp ", options.pipeline, "; is the number of hosts right?"));
  }
  const int stage = ranks / options.pipeline;
  const int replica = tensor * options.context;
  std::vector<GroupKind> kinds = {
      {"tp", GroupTraffic::rings, 1, tensor},
      {"ep", GroupTraffic::all_to_all, tensor, options.expert},
      {"cp", GroupTraffic::rings, tensor, options.context},
      {"dp", GroupTraffic::rings, replica, options.replicas ? 1 : stage / replica},
      {"pp", GroupTraffic::neighbours, stage, options.pipeline}};
  std::erase_if(kinds, [](const GroupKind& kind) { return kind.size == 1; });
  return kinds;
}

Layout layout_of(std::span<const GroupKind> kinds, int first, int count) {
  return transformed(kinds, [&](const GroupKind& kind) {
    return kind.traffic == GroupTraffic::neighbours ? pairs_of_stages(kind, first, count)
                                                    : parts_of_groups(kind, first, count);
  });
}

}  // namespace xtopo
