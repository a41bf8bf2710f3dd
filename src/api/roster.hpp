// Who is where in a job, from the small record that each rank sends to all.
#pragma once

#include <cstdint>

#include "api/exchange.hpp"

namespace xtopo {

/// Its size never changes, so that ranks of different releases get as far as saying so.
struct Introduction {
  std::uint32_t release = 0;
  std::uint32_t profile_size = 0;
  std::uint64_t profile_hash = 0;
  std::uint64_t host = 0;
  std::uint64_t pod = 0;  ///< 0 for none.
};

Introduction introduce(const Machine& description, const Settings& settings,
                       std::span<const std::byte> profile);
/// The profile in a row that is padded to the longest. Throws Error if it is not the one
/// introduced.
std::span<const std::byte> profile_in(std::span<const std::byte> row,
                                      const Introduction& introduction, Rank sender);

class Roster {
 public:
  /// Throws the same Error on every rank if releases differ or a domain is too large.
  explicit Roster(const Rows& introductions);

  [[nodiscard]] int ranks() const { return static_cast<int>(host_of_.size()); }
  [[nodiscard]] int hosts() const { return static_cast<int>(domain_of_host_.size()); }
  [[nodiscard]] int domains() const { return static_cast<int>(members_.size()); }
  /// Throws std::out_of_range if there is no such rank.
  [[nodiscard]] int domain_of(Rank rank) const;
  [[nodiscard]] Whereabouts whereabouts(Rank rank) const;
  /// Ascending.
  [[nodiscard]] const std::vector<Rank>& members(int domain) const { return members_[domain]; }

 private:
  std::vector<int> host_of_;
  std::vector<int> domain_of_host_;
  std::vector<std::vector<Rank>> members_;
};

}  // namespace xtopo
