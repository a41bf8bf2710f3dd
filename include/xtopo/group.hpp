// The ranks of a job: how they reach each other during set-up, and what all of them learn.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "xtopo/finding.hpp"
#include "xtopo/path_class.hpp"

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

}  // namespace xtopo
#pragma GCC visibility pop
