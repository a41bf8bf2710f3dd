#include "launch/launcher.hpp"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <bitset>
#include <csignal>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "render/json.hpp"
#include "topo/cpu_set.hpp"

// NOLINTBEGIN(*-mt-unsafe): no other thread is running.
namespace xtopo {
namespace {

struct Launcher {
  const char* rank;
  const char* ranks;
  const char* local_rank;
  const char* local_ranks;  ///< Null if the launcher gives `hosts`.
  const char* hosts = nullptr;
  bool may_bind = true;
};

/// One launcher may run inside a later one, so the first whose variables are all set counts.
constexpr auto kLaunchers = std::to_array<Launcher>({
    {"RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE", nullptr, false},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    // A batch script has SLURM_PROCID too, but only a task of srun has the step's variables.
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", nullptr, "SLURM_STEP_NUM_NODES"},
});

int number_in(const char* name, int least) {
  const char* const text = std::getenv(name);
  const std::optional<int> value = parse_integer<int>(trim(text != nullptr ? text : ""));
  if (value < least) throw Error(name, cat("it must be a whole number from ", least));
  return value.value();
}

/// Whether this process has fewer CPUs than its cgroup allows.
bool is_narrowed(const CpuSet& now) {
  CpuSet all(kMaxCpus);
  std::iota(all.begin(), all.end(), 0);
  const bool has_more = bind_thread(all, true).size() > now.size();
  bind_thread(now, true);
  return has_more;
}

/// Memory comes from this node while it has some free. The kernel refuses a node that the cgroup
/// forbids, and then its default, which is the node of the allocating CPU, is the best left.
void prefer_memory_of(int numa) {
  std::bitset<1024> nodes;
  if (numa < 0 || std::cmp_greater_equal(numa, nodes.size())) return;
  syscall(SYS_set_mempolicy, MPOL_PREFERRED, &nodes.set(numa), nodes.size() + 1);
}

}  // namespace

LaunchedRank this_rank() {
  const auto* const launcher = std::ranges::find_if(kLaunchers, [](const Launcher& each) {
    return std::ranges::all_of(
        std::array{each.rank, each.ranks, each.local_rank, each.local_ranks, each.hosts},
        [](const char* name) { return name == nullptr || std::getenv(name) != nullptr; });
  });
  if (launcher == kLaunchers.end())
    throw Error("run",
                "this process has no rank; start it with srun, mpirun or torchrun, or set RANK, "
                "WORLD_SIZE, LOCAL_RANK and LOCAL_WORLD_SIZE");
  LaunchedRank launched{number_in(launcher->rank, 0), number_in(launcher->local_rank, 0), 1, 1,
                        allowed_cpus()};
  const int ranks = number_in(launcher->ranks, launched.rank + 1);
  const int divisor =
      number_in(launcher->hosts != nullptr ? launcher->hosts : launcher->local_ranks, 1);
  launched.hosts = launcher->hosts != nullptr ? divisor : ranks / divisor;
  launched.ranks_per_host = launcher->hosts != nullptr ? ranks / divisor : divisor;
  if (ranks % divisor != 0 || launched.rank % launched.ranks_per_host != launched.local_rank)
    throw Error("run",
                cat("rank ", launched.rank, " of ", ranks, " is local rank ", launched.local_rank,
                    ", but each host must have an equal block of consecutive ranks; for srun, give "
                    "--ntasks-per-node and --distribution=block"));
  launched.is_bound =
      launcher->may_bind && launched.ranks_per_host > 1 && is_narrowed(launched.cpus);
  return launched;
}

RankLaunch launch_of(LaunchedRank launched, PlacedRank place,
                     const std::string& hip_visible_devices, std::vector<std::string> command) {
  if (launched.is_bound || place.cpus.empty()) place.cpus = launched.cpus;
  Assignments environment{{"HIP_VISIBLE_DEVICES", hip_visible_devices, ""},
                          {"XTOPO_NICS", join(place.nics, ","), ""}};
  // Some frameworks refuse to start if these two lists differ.
  if (std::getenv("CUDA_VISIBLE_DEVICES") != nullptr)
    environment.push_back({"CUDA_VISIBLE_DEVICES", hip_visible_devices, ""});
  return {std::move(launched), std::move(place), std::move(environment), std::move(command)};
}

std::string to_text(const RankLaunch& launch, const Style& /*style*/) {
  std::string text = cat("rank ", launch.launched.rank, ": gpu", launch.place.gpu, " as device ",
                         launch.launched.local_rank, ", CPUs ", to_list(launch.place.cpus),
                         ", memory of NUMA node ", launch.place.numa, ':');
  for (const Assignment& given : launch.environment) text += cat(' ', given.name, '=', given.value);
  return cat(text, ' ', printable(join(launch.command, " ")), '\n');
}

std::string to_json(const RankLaunch& launch) {
  Json environment;
  for (const Assignment& given : launch.environment) environment[given.name] = given.value;
  return report_text({{"rank", launch.launched.rank},
                      {"local_rank", launch.launched.local_rank},
                      {"gpu", number(launch.place.gpu)},
                      {"numa", launch.place.numa},
                      {"cpus", to_list(launch.place.cpus)},
                      {"environment", environment},
                      {"command", transformed(launch.command, printable)}});
}

void execute(const RankLaunch& launch) {
  if (launch.command.empty()) throw Error("usage", "give the command after --");
  bind_thread(launch.place.cpus, false);
  prefer_memory_of(launch.place.numa);
  for (const Assignment& given : launch.environment)
    setenv(given.name.c_str(), given.value.c_str(), 1);
  // xtopo ignores these signals, and the command would inherit that.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_DFL));
  std::vector<std::string> words = launch.command;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(arguments.front(), arguments.data());
  const std::string cause = describe(std::errc{errno});
  throw Error(printable(words.front()), "it cannot be started: " + cause);
}

}  // namespace xtopo
// NOLINTEND(*-mt-unsafe)
