#include <algorithm>
#include <stdexcept>

#include "api/setup.hpp"
#include "topo/text.hpp"
#include "topo/tree.hpp"

namespace xtopo {

struct Communicator::State : Member {};

Communicator::Communicator(const Group& group, int device, const SurveyOptions& options)
    : state_(std::make_shared<State>(State{set_up(group, [&](const Exchange& exchange) {
        return look_around(device, options, exchange);
      })})) {}

void Communicator::withdraw(const Group& group, std::string_view cause) {
  struct Withdrawn : std::runtime_error {
    using std::runtime_error::runtime_error;
  };
  try {
    set_up(group,
           [&](const Exchange& /*exchange*/) -> Newcomer { throw Withdrawn(std::string(cause)); });
  } catch (const Withdrawn&) {
    return;  // The others have heard.
  }
}

Communicator Communicator::split(const Group& group) const {
  return Communicator(
      std::make_shared<State>(State{set_up(group, [&](const Exchange& /*exchange*/) {
        // The graph file and the dumps are those of the whole job.
        Newcomer self{state_->newcomer.settings, state_->newcomer.description};
        self.settings.topo_dump_file = self.settings.graph_dump_file = std::nullopt;
        return self;
      })}));
}

Rank Communicator::rank() const { return state_->rank; }
const JobSummary& Communicator::summary() const { return state_->seating.summary(); }
Whereabouts Communicator::whereabouts(Rank rank) const {
  return state_->seating.roster().whereabouts(rank);
}
Seat Communicator::seat(Rank rank, std::size_t channel) const {
  return state_->seating.seat(rank, channel);
}
std::vector<Rank> Communicator::ring(std::size_t channel) const {
  return state_->seating.ring(channel);
}
const Paths& Communicator::paths() const { return state_->paths; }
const Plan& Communicator::plan() const { return state_->plan; }

std::size_t Communicator::gpu_of(Rank rank) const {
  const Roster& roster = state_->seating.roster();
  if (roster.domain_of(rank) != roster.domain_of(state_->rank))
    throw NotLocal(cat("rank ", rank), cat("it is not in the host or pod of rank ", state_->rank));
  return paths().gpu_of(rank).value();
}

std::size_t Communicator::nic_of(Rank rank, Dev nic) const {
  const Machine& machine = paths().machine();
  const std::optional<Rank> user = machine.gpus[gpu_of(rank)].rank;
  const auto found =
      std::ranges::find(machine.nics, nic, [&](const Nic& port) { return dev_for(port, user); });
  if (found == machine.nics.end()) throw std::out_of_range(cat("rank ", rank, " has no NIC ", nic));
  return found - machine.nics.begin();
}

std::uint64_t Communicator::node_id(Rank rank) const {
  const Machine& machine = paths().machine();
  const Gpu& gpu = machine.gpus[gpu_of(rank)];
  return packed_id(address_of(machine, gpu), gpu.partition, 0,
                   static_cast<int>(host_numbers(machine)[machine.pci[gpu.pci].parent.cpu]));
}

CpuSet Communicator::cpus_near(Rank rank) const {
  const Machine& machine = paths().machine();
  return cpus_of(cpu_of(machine, machine.gpus[gpu_of(rank)]));
}

}  // namespace xtopo
