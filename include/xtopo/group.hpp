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
  /// `all_gather` is then called only with every rank of the job. All ranks give the same value.
  bool whole_job_only = false;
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

/// The same on every rank. Each figure is that of the worst host or pod.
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
  int channels_to_run = 0;  ///< A multiple of `channels`. The cth of them is channel c % channels.
  int p2p_channels = 0;     ///< For send and receive, in all.
  int p2p_channels_per_peer = 0;
  Bandwidth network;                  ///< The least that a rank's own NICs carry. 0 in one domain.
  bool mixed_cpus = false;            ///< Hosts differ in the architecture or vendor of their CPUs.
  std::optional<Rank> limiting_rank;  ///< The first of the domain that slows the others.
};

/// What RCCL calls a graph: the job's rings, or its trees.
struct GraphSummary {
  bool balanced = false;  ///< Two GPUs share a tree's traffic with other domains.
  Bandwidth bandwidth;
  Bandwidth bound;
  Bandwidth within;           ///< What one channel gets of the wires inside a domain.
  Bandwidth between;          ///< What it gets of the NICs. 0 in one domain.
  double nic_latency_us = 0;  ///< The longest that a NIC in use reports.
  PathClass between_gpus = PathClass::loc;
  PathClass to_nics = PathClass::loc;
};

/// A rank's peers in one round of an all-to-all.
struct Round {
  Rank send_to{};
  Rank receive_from{};
};

/// How a send outside rings and trees reaches its peer. A rank that sees no NIC that suits has no
/// `send_nic` or `receive_nic`, and a relay in its domain uses a NIC for it.
struct Route {
  enum class Transport { self, p2p, shm, net };
  Transport transport = Transport::self;
  std::optional<Dev> send_nic = {};  ///< The sender's number. Only if the sender is in this domain.
  std::optional<Dev> receive_nic = {};        ///< The receiver's number.
  std::optional<Rank> relay = {};             ///< Passes the data on, by PXN or over two XGMI hops.
  std::optional<Dev> relay_nic = {};          ///< The relay's number for the sending NIC.
  std::optional<Rank> receive_relay = {};     ///< Receives the data, and passes it on.
  std::optional<Dev> receive_relay_nic = {};  ///< That relay's number for the receiving NIC.
};

struct Flow {
  Rank from{};
  Rank to{};
  std::optional<Dev> nic;  ///< If one of the two is in another domain, the NIC of the other.
  double bytes = 0;
};

}  // namespace xtopo
#pragma GCC visibility pop
