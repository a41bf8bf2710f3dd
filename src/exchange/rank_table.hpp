// Which host and domain each rank of a job is in, from the small record that each sends to all.
#pragma once

#include <cstdint>

#include "exchange/exchange.hpp"
#include "xtopo/machine.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {

/// The size must never change, so that ranks of different releases can still report the mismatch.
struct RankInfo {
  std::uint32_t release = 0;
  std::uint32_t description_size = 0;
  std::uint64_t description_hash = 0;
  std::uint64_t host = 0;
  std::uint64_t pod = 0;  ///< 0 for none.
};

/// `machine` has only this rank's GPU, and `description` is what the rank will send to its domain.
RankInfo make_rank_info(const Machine& machine, const Settings& settings,
                        std::span<const std::byte> description);

class RankTable {
 public:
  /// Each row is a RecordHeader and a RankInfo. Throws the same Error on every rank if releases
  /// differ or a domain is too large.
  explicit RankTable(const Rows& infos);

  [[nodiscard]] int ranks() const { return static_cast<int>(host_of_.size()); }
  [[nodiscard]] int hosts() const { return static_cast<int>(domain_of_host_.size()); }
  [[nodiscard]] int domains() const { return static_cast<int>(members_.size()); }
  /// Throws std::out_of_range if there is no such rank.
  [[nodiscard]] int domain_of(Rank rank) const;
  [[nodiscard]] Whereabouts whereabouts(Rank rank) const;
  /// The domain's ranks, in ascending order.
  [[nodiscard]] std::span<const Rank> members(int domain) const { return members_[domain]; }
  [[nodiscard]] std::span<const Rank> members_with(Rank rank) const {
    return members(domain_of(rank));
  }

 private:
  std::vector<int> host_of_;
  std::vector<int> domain_of_host_;
  std::vector<std::vector<Rank>> members_;
};

}  // namespace xtopo
