// The texts are from the sources of RCCL, NCCL and their tests, libibverbs, ROCr, PyTorch,
// Slurm and Open MPI. In each table, the first row that matches applies.
#include "logs/log_errors.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace xtopo {
namespace {

using enum KnownError::Role;

constexpr KnownError kRetriesExhausted{
    cause,
    "The NIC ran out of retries because its peer did not answer. At the start of a job, the two "
    "NICs usually have no route between them; later, a link has failed or the peer has died",
    "check the ports on both hosts, and test the two NICs with `ib_write_bw`; on RoCE, check "
    "NCCL_IB_GID_INDEX and flow control"};
constexpr KnownError kRegistration{cause,
                                   "The NIC could not register memory. Usually the limit on locked "
                                   "memory is too low, or GPUDirect does not work with this driver",
                                   "check that `ulimit -l` is unlimited inside the job; if it is, "
                                   "check the peer memory driver or DMA-BUF"};
constexpr KnownError kSameGpu{cause, "Two ranks of one communicator are on the same GPU",
                              "give each rank of a host its own GPU: select the device by local "
                              "rank before set-up, and check the launcher's device lists"};
constexpr KnownError kUnreachable{
    cause,
    "A rank could not open a TCP connection to its peer. Either the peer has died, or the "
    "interface does not reach it",
    "read the peer's output; if it was alive, check the firewall, and that NCCL_SOCKET_IFNAME "
    "names an interface that joins all hosts"};
constexpr KnownError kPeerGone{
    follow_on, "This usually follows the death of another rank, whose own error is not in the log",
    "read the peer's output and its host's kernel log; look for a crash or the out-of-memory "
    "killer"};
constexpr KnownError kOutOfMemory{
    cause, "The GPU ran out of memory",
    "use less GPU memory, and check that no other process is on the GPU"};
constexpr KnownError kGpuFault{
    cause,
    "A kernel faulted on the GPU. The usual cause is a bad address in the program; a fault that "
    "stays with one GPU points to its hardware",
    "look for amdgpu errors in the host's kernel log, and see whether the fault moves with the "
    "rank"};
constexpr KnownError kReported{
    symptom, "The program reported this, and the log has no earlier error that explains it",
    "read the lines before it, and the output of the other ranks"};
constexpr KnownError kDied{
    symptom, "The launcher saw a rank die, and the library reported no error",
    "read that rank's own output; signal 9 is often the out-of-memory killer"};
constexpr KnownError kProvider{
    provider, "libibverbs has no provider that fits the kernel's driver, so it hides the device",
    "install the NIC's libibverbs provider in the release that matches the host's driver; in a "
    "container, mount the host's"};
constexpr KnownError kUnknownError{unknown};

constexpr auto kWarnings = std::to_array<ErrorPattern>({
    {{"[FATAL ERROR]", "HSA_NO_SCRATCH_RECLAIM"},
     {cause, "This RCCL does not start without that setting",
      "set HSA_NO_SCRATCH_RECLAIM=1 for every rank"}},
    {{"[FATAL ERROR]"}, {cause}},
    {{"ibv_modify_qp failed", "timed out"},
     {cause,
      "The queue pair could not reach the peer's address. Usually the two NICs are on different "
      "rails or subnets, with no route between them",
      "check the route between the two NICs' addresses, and that NCCL_IB_GID_INDEX selects an "
      "address of the job's network",
      "NCCL_CROSS_NIC=0"}},
    {{"ibv_modify_qp failed"},
     {cause,
      "The queue pair could not be connected. Usually the GID is missing or cannot be routed, or "
      "the two ports differ in link layer",
      "compare `show_gids` on both hosts with NCCL_IB_GID_INDEX, and keep NCCL_IB_HCA to one "
      "network"}},
    {{"Got completion", "status=12 "}, kRetriesExhausted},
    {{"Got completion", "error 12,"}, kRetriesExhausted},
    {{"Got completion", "RETRY_EXC_ERR"}, kRetriesExhausted},
    // Once a queue pair has failed, its other requests are flushed.
    {{"Got completion", "status=5 "}, kPeerGone},
    {{"Got completion", "error 5,"}, kPeerGone},
    {{"Got completion", "WR_FLUSH_ERR"}, kPeerGone},
    {{"Got completion"},
     {cause,
      "The NIC failed a transfer. An access or protection error usually means that ACS or the "
      "IOMMU blocks GPUDirect",
      "run `xtopo check` as root on both hosts, and read their kernel logs"}},
    {{"Got CQE with error"}, {follow_on}},
    {{"async fatal event"},
     {cause, "The NIC reported that it, or one of its queues, has failed",
      "read the host's kernel log, and check the NIC's firmware and counters"}},
    {{"ibv_reg_", "failed"}, kRegistration},
    {{"ibv_create_", "Cannot allocate memory"}, kRegistration},
    {{"Unable to register memory"}, kRegistration},
    {{"IpcGetMemHandle failed"},
     {cause,
      "A rank could not share GPU memory with another process. Usually the host's amdgpu driver "
      "and the job's ROCm disagree on the IPC mode",
      "check that the host's driver fits the job's ROCm; if it does, try the other value of "
      "HSA_ENABLE_IPC_MODE_LEGACY"}},
    {{"Duplicate GPU detected"}, kSameGpu},
    {{"Multiple Ranks are using the same GPU"}, kSameGpu},
    {{"shared memory segment"},
     {cause, "Usually /dev/shm is full, or the ranks of a host do not share it",
      "give the job a larger /dev/shm, and the same one for all ranks of a host"}},
    {{"failed to extend /dev/shm"}, {cause, "/dev/shm is full", "give the job a larger /dev/shm"}},
    {{"no socket interface found"},
     {cause, "No network interface matches NCCL_SOCKET_IFNAME, or none is up",
      "compare NCCL_SOCKET_IFNAME with `ip link` inside the job"}},
    {{"Mismatched NCCL version"},
     {cause, "The ranks run different releases", "give every rank the same library"}},
    {{"Message truncated"},
     {cause, "The ranks disagree on what they exchange",
      "give every rank the same library and settings, and the same calls in the same order"}},
    {{"Connect: exceeded"}, kUnreachable},
    {{"onnect to ", " failed"}, kUnreachable},
    {{"onnect to ", " returned"}, kUnreachable},
    {{" failure", "out of memory"}, kOutOfMemory},
    {{"Connection closed by remote peer"}, kPeerGone},
    {{"Connection reset by peer"}, kPeerGone},
    {{"Socket recv failed while polling"}, kPeerGone},
    {{"Failed to execute operation"}, {follow_on}},
    {{"Error encountered progressing operation"}, {follow_on}},
    {{"iommu=", "Missing"},
     {harmless, {}, "if the job hangs or is slow, add iommu=pt to the kernel's command line"}},
    {{"NUMA auto balancing"},
     {harmless, {}, "if speed varies, run `sysctl kernel.numa_balancing=0`"}},
    {{"HSA_NO_SCRATCH_RECLAIM"},
     {harmless, {}, "if small messages are slow, set HSA_NO_SCRATCH_RECLAIM=1"}},
    {{"async event"},
     {harmless, {}, "if it reports a port error, check that port's cable and counters"}},
    {{"HSA_FORCE_FINE_GRAIN_PCIE"}, {harmless}},
    {{"Failed to open libibverbs"}, {harmless}},
    // A job that ends normally prints these when it aborts its communicators.
    {{"[Service thread] Accept failed"}, {harmless}},
    {{"[Service thread] Could not receive type"}, {harmless}},
});

constexpr auto kOtherOutput = std::to_array<ErrorPattern>({
    {{"libibverbs: ", "does not support the kernel ABI"}, kProvider},
    {{"libibverbs: ", "no userspace device-specific driver"}, kProvider},
    {{"libibverbs: ", "RLIMIT_MEMLOCK is"},
     {harmless, {}, "if memory registration fails, make `ulimit -l` unlimited inside the job"}},
    {{"libibverbs: Warning: "}, {harmless}},
    {{"libibverbs: Fatal: "}, kProvider},
    {{"Memory access fault by GPU node-"}, kGpuFault},
    {{"HW Exception by GPU node-"}, kGpuFault},
    {{"borting with error : HSA_STATUS_ERROR_OUT_OF_RESOURCES"}, kOutOfMemory},
    {{"borting with error : HSA_STATUS_ERROR"}, kGpuFault},
    {{"OutOfMemoryError: HIP out of memory"}, kOutOfMemory},
    {{"OutOfMemoryError: CUDA out of memory"}, kOutOfMemory},
    {{"Error: HIP error: "}, {cause}},
    {{"Error: CUDA error: "}, {cause}},
    {{"what():  HIP error: "}, {cause}},
    {{"Watchdog caught collective operation timeout"},
     {symptom,
      "A collective did not finish in time. Usually another rank died, stalled or called a "
      "different collective, so the rank that reports it is rarely at fault",
      "look at the ranks that report no timeout, and compare SeqNum and OpType between those that "
      "do"}},
    {{"watchdog thread terminated with exception"}, kReported},
    {{"watchdog got stuck for"}, kReported},
    {{"NCCL error in: "}, kReported},
    {{"Error: NCCL error"}, kReported},
    {{": Test NCCL failure "}, kReported},
    {{": Test CUDA failure "}, kReported},
    {{"failed (exitcode: ", "local_rank: "}, kDied},
    {{"srun: error: ", ": task"}, kDied},
    {{"noticed that process rank", "exited on signal"}, kDied},
});

const ErrorPattern* first_match(std::span<const ErrorPattern> rows, std::string_view text) {
  const auto found = std::ranges::find_if(rows, [&](const ErrorPattern& row) {
    return std::ranges::all_of(row.parts,
                               [&](std::string_view part) { return contains(text, part); });
  });
  return found == rows.end() ? nullptr : &*found;
}

}  // namespace

const KnownError& classify_warning(std::string_view message) {
  const ErrorPattern* const row = first_match(kWarnings, message);
  return row != nullptr ? row->kind : kUnknownError;
}

const ErrorPattern* classify_other_output(std::string_view line) {
  return first_match(kOtherOutput, line);
}

}  // namespace xtopo
