// The topology of a running job, as each of its ranks holds it. docs/library.md is the guide.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "xtopo/plan.hpp"
#include "xtopo/survey.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

/// Each of `ranks` calls it with that same ascending list, and with as many bytes to send. It fills
/// `receive` with what they sent, in that order, or throws.
using AllGather = std::function<void(std::span<const Rank> ranks, std::span<const std::byte> send,
                                     std::span<std::byte> receive)>;

/// This process's place in a job. It is used only while a Communicator is being made.
struct Group {
  Rank rank{};
  int ranks = 1;
  AllGather all_gather = {};  ///< Never called with only one rank.
  std::function<void(const Finding&)> report = {};
};

/// Another rank failed. `what()` names it and gives its message.
class PeerError : public Error {
 public:
  using Error::Error;
};

/// The question is about a rank of another domain.
class NotLocal : public Error {
 public:
  using Error::Error;
};

/// A domain is the ranks that reach each other without a NIC: those of a host, or of a UALoE pod.
/// Hosts and domains are numbered by their lowest ranks.
struct Whereabouts {
  int host = 0;
  int domain = 0;
  int local_rank = 0;  ///< Among those of its host.
  int local_ranks = 0;
};

/// The same on every rank. Each figure is that of the worst domain.
struct JobSummary {
  int ranks = 0;
  int hosts = 0;
  int domains = 0;
  int channels = 0;
  Bandwidth rings;
  Bandwidth bound;
  Bandwidth trees;
  PathClass between_gpus = PathClass::loc;
  PathClass to_nics = PathClass::loc;
};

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
  [[nodiscard]] std::size_t gpu_of(Rank rank) const;
  [[nodiscard]] std::size_t nic_of(Rank rank, Dev nic) const;
  /// RCCL's id for a rank's GPU.
  [[nodiscard]] std::uint64_t node_id(Rank rank) const;
  /// The CPUs of a rank's NUMA node.
  [[nodiscard]] CpuSet cpus_near(Rank rank) const;

 private:
  struct State;
  explicit Communicator(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace xtopo
#pragma GCC visibility pop
