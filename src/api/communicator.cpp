#include "xtopo/communicator.hpp"

#include <algorithm>
#include <stdexcept>

#include "api/pipeline.hpp"
#include "base/text.hpp"
#include "topo/cpu_set.hpp"
#include "topo/tree.hpp"

namespace xtopo {

struct Communicator::State : JobState {};

Communicator::Communicator(const Group& group, int device, const SurveyOptions& options)
    : state_(std::make_shared<State>(
          State{set_up(group, [&] { return discover_local(group, device, options); })})) {}

void Communicator::withdraw(const Group& group, std::string_view cause) {
  struct Withdrawn : std::runtime_error {
    using std::runtime_error::runtime_error;
  };
  try {
    set_up(group, [&]() -> LocalView { throw Withdrawn(std::string(cause)); });
  } catch (const Withdrawn&) {
    return;  // The other ranks have been told.
  }
}

Communicator Communicator::split(const Group& group) const {
  return Communicator(std::make_shared<State>(State{set_up(group, [&] {
    // The graph file and the dumps are those of the whole job.
    LocalView local{state_->local.settings, state_->local.machine};
    local.settings.topo_dump_file = local.settings.graph_dump_file = std::nullopt;
    return local;
  })}));
}

Rank Communicator::rank() const { return state_->rank; }
const JobSummary& Communicator::summary() const { return state_->seats.summary(); }
Whereabouts Communicator::whereabouts(Rank rank) const {
  return state_->seats.ranks().whereabouts(rank);
}
Seat Communicator::seat(Rank rank, std::size_t channel) const {
  return state_->seats.seat(rank, channel);
}
std::vector<Rank> Communicator::ring(std::size_t channel) const {
  return state_->seats.ring(channel);
}
const Paths& Communicator::paths() const { return state_->paths; }
const Plan& Communicator::plan() const { return state_->plan; }

GpuIndex Communicator::gpu_of(Rank rank) const {
  const RankTable& ranks = state_->seats.ranks();
  if (ranks.domain_of(rank) != ranks.domain_of(state_->rank))
    throw NotLocal(cat("rank ", rank), cat("it is not in the host or pod of rank ", state_->rank));
  return paths().gpu_of(rank).value();
}

NicIndex Communicator::nic_of(Rank rank, Dev nic) const {
  const Machine& machine = paths().machine();
  const std::optional<Rank> user = machine.gpus[gpu_of(rank)].rank;
  const auto found =
      std::ranges::find(machine.nics, nic, [&](const Nic& port) { return dev_for(port, user); });
  if (found == machine.nics.end()) throw std::out_of_range(cat("rank ", rank, " has no NIC ", nic));
  return machine.nics.index_of(*found);
}

std::uint64_t Communicator::node_id(Rank rank) const {
  const Machine& machine = paths().machine();
  const Gpu& gpu = machine.gpus[gpu_of(rank)];
  return packed_id(address_of(machine, gpu), gpu.partition, 0, location_of(machine, gpu.pci).host);
}

CpuSet Communicator::cpus_near(Rank rank) const {
  const Machine& machine = paths().machine();
  return cpus_of(cpu_of(machine, machine.gpus[gpu_of(rank)]));
}

CpuSet Communicator::bind_thread() const {
  return xtopo::bind_thread(cpus_near(rank()), paths().settings().ignore_cpu_affinity);
}

}  // namespace xtopo
