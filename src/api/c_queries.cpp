// The C calls that ask a communicator something.
#include "api/c_boundary.hpp"
#include "topo/architecture.hpp"

using namespace xtopo;
using namespace xtopo::c;

namespace {

static_assert(XTOPO_XGMI == static_cast<int>(PathClass::xgmi) &&
              XTOPO_PHB == static_cast<int>(PathClass::phb) &&
              XTOPO_DIS == static_cast<int>(PathClass::dis));

xtopo_result ask(const xtopo_comm* comm, const auto& question) {
  return guarded([&] { question(required(comm, "comm")); });
}

/// For a question whose answer is a struct.
template <typename T>
xtopo_result ask(const xtopo_comm* comm, T* answer, const auto& question) {
  return ask(comm, [&](const Communicator& job) {
    T value{};
    question(job, value);
    give(answer, value);
  });
}

template <typename T>
int or_none(std::optional<T> value) {
  return value ? static_cast<int>(*value) : XTOPO_NONE;
}

void fill(xtopo_path& out, const Path& path, const Decision& decision) {
  out.path_class = static_cast<xtopo_class>(path.path_class);
  out.gb_per_s = path.bandwidth.gb_per_s;
  out.direct = decision.allowed ? 1 : 0;
  out.relay = XTOPO_NONE;
  copy_text(out.reason, decision.reason);
}

xtopo_result nic_path(const xtopo_comm* comm, int rank, int nic, Direction direction,
                      xtopo_path* path) {
  return ask(comm, path, [&](const Communicator& job, xtopo_path& out) {
    const Paths& paths = job.paths();
    const GpuIndex gpu = job.gpu_of(Rank{rank});
    const NicIndex port = job.nic_of(Rank{rank}, Dev{nic});
    fill(out,
         direction == Direction::send ? paths.gpu_to_nic(gpu, port) : paths.nic_to_gpu(port, gpu),
         paths.gdr(gpu, port, direction));
  });
}

}  // namespace

const char* xtopo_class_name(xtopo_class path_class) {
  // The names are string literals, so they are terminated.
  return static_cast<unsigned>(path_class) > XTOPO_DIS
             ? "?"
             : to_string(static_cast<PathClass>(path_class)).begin();
}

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
           static_cast<xtopo_class>(all.to_nics)};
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

xtopo_result xtopo_get_gpu(const xtopo_comm* comm, int rank, xtopo_gpu* gpu) {
  return ask(comm, gpu, [&](const Communicator& job, xtopo_gpu& out) {
    const Machine& machine = job.paths().machine();
    const Gpu& own = machine.gpus[job.gpu_of(Rank{rank})];
    copy_text(out.bus_id, to_string(address_of(machine, own)));
    copy_text(out.arch, own.arch.value_or(""));
    out.partition = or_none(own.partition);
    out.compute_units = or_none(compute_units_of(own));
    out.numa = cpu_of(machine, own).numa;
    for (const Nic& nic : machine.nics)
      out.nics = std::max(out.nics, or_none(dev_for(nic, own.rank)) + 1);
  });
}

xtopo_result xtopo_get_node_id(const xtopo_comm* comm, int rank, uint64_t* id) {
  return ask(comm, [&](const Communicator& job) { required(id, "id") = job.node_id(Rank{rank}); });
}

xtopo_result xtopo_get_nic(const xtopo_comm* comm, int rank, int nic, xtopo_nic* info) {
  return ask(comm, info, [&](const Communicator& job, xtopo_nic& out) {
    const Machine& machine = job.paths().machine();
    const Nic& port = machine.nics[job.nic_of(Rank{rank}, Dev{nic})];
    copy_text(out.name, port.name.value_or(""));
    if (const std::optional<PciAddress> address = address_of(machine, port))
      copy_text(out.bus_id, to_string(*address));
    out.port = or_none(port.port);
    out.gb_per_s = speed_of(port).value_or(Bandwidth{}).gb_per_s;
  });
}

xtopo_result xtopo_path_to_rank(const xtopo_comm* comm, int from, int to, xtopo_path* path) {
  return ask(comm, path, [&](const Communicator& job, xtopo_path& out) {
    if (job.whereabouts(Rank{from}).domain != job.whereabouts(Rank{to}).domain) {
      fill(out, {PathClass::net}, {false, "they meet only over the network"});
      return;
    }
    const Paths& paths = job.paths();
    const GpuIndex source = job.gpu_of(Rank{from});
    const GpuIndex target = job.gpu_of(Rank{to});
    const Path way = paths.gpu_to_gpu(source, target);
    fill(out, way, paths.p2p(source, target));
    if (way.path_class != PathClass::nvb) return;
    const Graph& graph = paths.graph();
    const auto middle = std::ranges::find(graph.gpu_nodes, graph.links[way.links.front()].to);
    out.relay = or_none(paths.machine().gpus[graph.gpu_nodes.index_of(*middle)].rank);
  });
}

xtopo_result xtopo_path_to_nic(const xtopo_comm* comm, int rank, int nic, xtopo_path* path) {
  return nic_path(comm, rank, nic, Direction::send, path);
}

xtopo_result xtopo_path_from_nic(const xtopo_comm* comm, int rank, int nic, xtopo_path* path) {
  return nic_path(comm, rank, nic, Direction::receive, path);
}

xtopo_result xtopo_get_local_nic(const xtopo_comm* comm, int rank, int channel, int* nic) {
  return ask(comm, [&](const Communicator& job) {
    if (channel < 0) throw std::invalid_argument("channels count from 0");
    const std::vector<NicIndex> nics = job.paths().local_nics(job.gpu_of(Rank{rank})).nics;
    required(nic, "nic") =
        nics.empty()
            ? XTOPO_NONE
            : or_none(dev_for(job.paths().machine().nics[nics[channel % nics.size()]], Rank{rank}));
  });
}

xtopo_result xtopo_get_pxn(const xtopo_comm* comm, int rank, int nic, xtopo_pxn* pxn) {
  return ask(comm, pxn, [&](const Communicator& job, xtopo_pxn& out) {
    const Machine& machine = job.paths().machine();
    const NicIndex port = job.nic_of(Rank{rank}, Dev{nic});
    const PxnDecision decision = job.paths().pxn(job.gpu_of(Rank{rank}), port);
    const std::optional<Rank> relay =
        decision.relay ? machine.gpus[*decision.relay].rank : std::nullopt;
    out.relay = or_none(relay);
    out.nic = or_none(dev_for(machine.nics[port], relay));
    copy_text(out.reason, decision.reason);
  });
}

xtopo_result xtopo_get_cpus(const xtopo_comm* comm, int rank, int* cpus, int capacity, int* count) {
  return ask(comm, [&](const Communicator& job) {
    const CpuSet near = job.cpus_near(Rank{rank});
    required(count, "count") = static_cast<int>(near.size());
    if (capacity > 0)
      std::copy_n(near.begin(), std::min(capacity, *count), &required(cpus, "cpus"));
  });
}

xtopo_result xtopo_bind_thread(const xtopo_comm* comm, int* count) {
  return ask(comm, [&](const Communicator& job) {
    const CpuSet bound = job.bind_thread();
    if (count != nullptr) *count = static_cast<int>(bound.size());
  });
}
