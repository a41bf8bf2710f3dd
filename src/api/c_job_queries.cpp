// The C calls that ask about the whole job.
#include "api/c_boundary.hpp"

using namespace xtopo;
using namespace xtopo::c;

static_assert(XTOPO_HIERARCHICAL == static_cast<int>(Algorithm::hierarchical) &&
              XTOPO_SENDRECV == static_cast<int>(Collective::sendrecv) &&
              XTOPO_LAUNCH_PYTORCH == static_cast<int>(Launch::pytorch));

xtopo_result xtopo_get_summary(const xtopo_comm* comm, xtopo_summary* summary) {
  return ask(comm, summary, [](const Communicator& job, xtopo_summary& out) {
    const JobSummary& all = job.summary();
    out = {0,
           all.ranks,
           all.hosts,
           all.domains,
           all.channels,
           all.rings.gb_per_s,
           all.bound.gb_per_s,
           all.trees.gb_per_s,
           static_cast<xtopo_class>(all.between_gpus),
           static_cast<xtopo_class>(all.to_nics),
           all.channels_to_run,
           all.p2p_channels,
           all.p2p_channels_per_peer,
           all.network.gb_per_s,
           all.mixed_cpus ? 1 : 0,
           or_none(all.limiting_rank),
           static_cast<int>(job.limiting_findings().size())};
  });
}

xtopo_result xtopo_get_whereabouts(const xtopo_comm* comm, int rank,
                                   xtopo_whereabouts* whereabouts) {
  return ask(comm, whereabouts, [&](const Communicator& job, xtopo_whereabouts& out) {
    const Whereabouts place = job.whereabouts(Rank{rank});
    out = {0, place.host, place.domain, place.local_rank, place.local_ranks};
  });
}

xtopo_result xtopo_get_seat(const xtopo_comm* comm, int rank, int channel, xtopo_seat* seat) {
  return ask(comm, seat, [&](const Communicator& job, xtopo_seat& out) {
    const Seat place = job.seat(Rank{rank}, channel);
    out.previous = number(place.previous);
    out.next = number(place.next);
    out.receive_nic = or_none(place.receive_nic);
    out.send_nic = or_none(place.send_nic);
    out.tree_nic = or_none(place.tree_nic);
    for (const int which : {0, 1}) {
      const TreeSeat& tree = place.trees.at(which);
      out.parent[which] = or_none(tree.parent);
      std::ranges::fill(out.children[which], XTOPO_NONE);
      std::ranges::transform(tree.children, out.children[which],
                             [](Rank child) { return number(child); });
    }
  });
}

xtopo_result xtopo_get_ring(const xtopo_comm* comm, int channel, int* ranks, int capacity) {
  return ask(comm, [&](const Communicator& job) {
    if (capacity < job.summary().ranks)
      throw std::invalid_argument(cat("a ring needs room for ", job.summary().ranks, " ranks"));
    std::ranges::transform(job.ring(channel), &required(ranks, "ranks"),
                           [](Rank rank) { return number(rank); });
  });
}

xtopo_result xtopo_get_limiting_finding(const xtopo_comm* comm, int index,
                                        xtopo_diagnostic* finding) {
  return ask(comm, finding, [&](const Communicator& job, xtopo_diagnostic& out) {
    const Findings& findings = job.limiting_findings();
    if (static_cast<std::size_t>(index) >= findings.size())
      throw std::out_of_range(cat("the job has ", count_of(findings.size(), "such finding")));
    out = diagnostic_from(findings[index]);
  });
}

xtopo_result xtopo_get_rank(const xtopo_comm* comm, int* rank) {
  return ask(comm, [&](const Communicator& job) { required(rank, "rank") = number(job.rank()); });
}

xtopo_result xtopo_get_parent_rank(const xtopo_comm* comm, int rank, int* parent_rank) {
  return ask(comm, [&](const Communicator& job) {
    required(parent_rank, "parent_rank") = number(job.parent_rank(Rank{rank}));
  });
}

xtopo_result xtopo_get_graph(const xtopo_comm* comm, xtopo_algorithm algorithm,
                             xtopo_graph* graph) {
  return ask(comm, graph, [&](const Communicator& job, xtopo_graph& out) {
    if (algorithm != XTOPO_RING && algorithm != XTOPO_TREE)
      throw std::invalid_argument("only rings and trees have graphs");
    const GraphSummary& figures = algorithm == XTOPO_RING ? job.rings() : job.trees();
    const xtopo_pattern tree = figures.balanced ? XTOPO_PATTERN_BALANCED_TREE : XTOPO_PATTERN_TREE;
    out = {0,
           algorithm == XTOPO_RING ? XTOPO_PATTERN_RING : tree,
           job.summary().channels,
           figures.bandwidth.gb_per_s,
           figures.bound.gb_per_s,
           figures.within.gb_per_s,
           figures.between.gb_per_s,
           figures.nic_latency_us,
           static_cast<xtopo_class>(figures.between_gpus),
           static_cast<xtopo_class>(figures.to_nics)};
  });
}

xtopo_result xtopo_predict(const xtopo_comm* comm, xtopo_collective collective, uint64_t bytes,
                           xtopo_algorithm algorithm, xtopo_launch launch,
                           xtopo_prediction* prediction) {
  return ask(comm, prediction, [&](const Communicator& job, xtopo_prediction& out) {
    const bool is_fastest = algorithm == XTOPO_FASTEST;
    if (static_cast<unsigned>(collective) >= kCollectives ||
        static_cast<unsigned>(launch) >= kLaunches ||
        (!is_fastest && static_cast<unsigned>(algorithm) >= kAlgorithms))
      throw std::invalid_argument("there is no such collective, algorithm or launch");
    const std::optional<Prediction> found = job.predictor().predict(
        static_cast<Collective>(collective), bytes,
        is_fastest ? std::nullopt : std::optional(static_cast<Algorithm>(algorithm)),
        static_cast<Launch>(launch));
    if (!found) return;
    out = {0,
           1,
           static_cast<xtopo_algorithm>(found->algorithm),
           found->channels,
           found->time_us,
           found->low_us,
           found->high_us,
           found->algbw.gb_per_s,
           found->busbw.gb_per_s};
  });
}

xtopo_result xtopo_get_round(const xtopo_comm* comm, int rank, int round, int* send_to,
                             int* receive_from) {
  return ask(comm, [&](const Communicator& job) {
    const Round peers = job.round(Rank{rank}, round);
    required(send_to, "send_to") = number(peers.send_to);
    required(receive_from, "receive_from") = number(peers.receive_from);
  });
}
