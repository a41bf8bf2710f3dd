// Every rank's place in every channel. Each rank sends its positions within its own domain, which
// is 16 bytes a channel, and any seat of the job follows from those.
#pragma once

#include "job/rank_table.hpp"
#include "network/rail_match.hpp"
#include "plan/join.hpp"

namespace xtopo {

class SeatTable {
 public:
  static std::size_t record_size(std::size_t channels);
  /// The record of `paths.machine().gpus[gpu]`, which is in the job's `domain`th domain.
  static std::vector<std::byte> record(const Paths& paths, const Plan& plan, int domain,
                                       GpuIndex gpu);

  /// Throws Error if the ranks of a domain have different plans, or a record makes no sense.
  SeatTable(RankTable ranks, Rows records, std::size_t channels);

  [[nodiscard]] const RankTable& ranks() const { return ranks_; }
  [[nodiscard]] const JobSummary& summary() const { return summary_; }
  [[nodiscard]] Seat seat(Rank rank, std::size_t channel) const;
  [[nodiscard]] std::vector<Rank> ring(std::size_t channel) const;

  /// The first domain that some ring or tree reaches on another rail than it set out on.
  [[nodiscard]] std::optional<int> first_rail_change() const { return first_rail_change_; }

 private:
  struct Position;
  /// Which of its own plan's rings and trees a domain runs as one channel of the job.
  struct OwnChannels {
    std::uint8_t ring;
    std::uint8_t tree;
  };
  [[nodiscard]] Position position(Rank rank, std::size_t own_channel) const;
  [[nodiscard]] HostPart part(int domain, std::size_t channel) const;
  void validate(int domain) const;
  void summarise();
  void align_rails();

  RankTable ranks_;
  Rows records_;
  JobSummary summary_;
  std::vector<OwnChannels> own_channels_;  ///< By domain, then the job's channel.
  std::optional<int> first_rail_change_;
};

/// A finding if some ring or tree changes rail between domains.
Findings rail_changes(const SeatTable& seats, const Settings& settings);

}  // namespace xtopo
