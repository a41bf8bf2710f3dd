// Every rank's place in every channel. Each rank sends its positions within its own domain, which
// is 16 bytes a channel, and any seat of the job follows from those.
#pragma once

#include "api/roster.hpp"
#include "plan/join.hpp"
#include "plan/unlike_hosts.hpp"

namespace xtopo {

class Seating {
 public:
  static std::size_t record_size(std::size_t channels);
  /// The record of `paths.machine().gpus[gpu]`, which is in the job's `domain`th domain.
  static std::vector<std::byte> record(const Paths& paths, const Plan& plan, int domain,
                                       std::size_t gpu);

  Seating(Roster roster, Rows records, std::size_t channels);

  [[nodiscard]] const Roster& roster() const { return roster_; }
  [[nodiscard]] const JobSummary& summary() const { return summary_; }
  [[nodiscard]] Seat seat(Rank rank, std::size_t channel) const;
  [[nodiscard]] std::vector<Rank> ring(std::size_t channel) const;

  /// The first domain that some ring or tree reaches on another rail than it set out on.
  [[nodiscard]] std::optional<int> first_rail_change() const { return first_rail_change_; }

 private:
  struct Position;
  /// Which of its own plan's rings and trees a domain runs as one channel of the job.
  struct Own {
    std::uint8_t ring;
    std::uint8_t tree;
  };
  [[nodiscard]] Position position(Rank rank, std::size_t own_channel) const;
  [[nodiscard]] HostPart part(int domain, std::size_t channel) const;
  void summarise();
  void align_rails();

  Roster roster_;
  Rows records_;
  JobSummary summary_;
  std::vector<Own> own_channels_;  ///< By domain, then the job's channel.
  std::optional<int> first_rail_change_;
};

}  // namespace xtopo
