// The topology of a running job, as each of its ranks holds it. docs/library.md is the guide.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "xtopo/group.hpp"
#include "xtopo/plan.hpp"
#include "xtopo/survey.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

/// Immutable, so any number of threads may share one. A rank, channel or NIC that does not exist
/// gives std::out_of_range.
class Communicator {
 public:
  /// Every rank of the group calls this. `device` is HIP's number for this rank's GPU. If one rank
  /// fails, all throw.
  Communicator(const Group& group, int device, const SurveyOptions& options = {});
  /// For a rank that cannot go on: the others, which are in the constructor, throw PeerError.
  static void withdraw(const Group& group, std::string_view cause);
  /// The same GPU in another job, with no new discovery. Every rank of `group` calls this.
  [[nodiscard]] Communicator split(const Group& group) const;

  // About the whole job.
  [[nodiscard]] Rank rank() const;
  [[nodiscard]] const JobSummary& summary() const;
  [[nodiscard]] Whereabouts whereabouts(Rank rank) const;
  /// NICs have the numbers that `rank` gives them.
  [[nodiscard]] Seat seat(Rank rank, std::size_t channel) const;
  /// Every rank, in the order of a channel's ring.
  [[nodiscard]] std::vector<Rank> ring(std::size_t channel) const;

  // About this rank's domain.
  [[nodiscard]] const Paths& paths() const;
  /// For its ratings and its bound. The job may run its channels in another order: see seat().
  [[nodiscard]] const Plan& plan() const;
  /// Indices in `paths().machine()`, by which to ask `paths()`. These throw NotLocal.
  [[nodiscard]] GpuIndex gpu_of(Rank rank) const;
  [[nodiscard]] NicIndex nic_of(Rank rank, Dev nic) const;
  /// RCCL's id for a rank's GPU.
  [[nodiscard]] std::uint64_t node_id(Rank rank) const;
  /// The CPUs of a rank's NUMA node.
  [[nodiscard]] CpuSet cpus_near(Rank rank) const;
  /// Binds the calling thread to those of this rank's CPUs that it may run on, and returns them. If
  /// there are none, the thread stays as it is.
  CpuSet bind_thread() const;  // NOLINT(*-nodiscard): binding is the point.

 private:
  struct State;
  explicit Communicator(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace xtopo
#pragma GCC visibility pop
