#include "input/log_hosts.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "input/found_files.hpp"
#include "input/load_host.hpp"
#include "topo/rccl_release.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

using LoggedHosts = std::map<std::string, LoggedHost>;

/// Faults only take devices, links and speed away, so the fullest tree is the likeliest for a host
/// that shows none.
auto fullness_of(const Machine& machine) {
  std::size_t links = 0;
  for (const Gpu& gpu : machine.gpus) links += gpu.links.size();
  double speed = 0;
  for (const Nic& nic : machine.nics) speed += nic.mbit_per_s.value_or(0);
  return std::tuple(machine.gpus.size(), machine.nics.size(), links, speed);
}

/// Gives the fullest tree among the named hosts to those of them that have none.
void share_fullest_tree(LoggedHosts& hosts, const std::vector<std::string>& names) {
  const Machine* fullest = nullptr;
  for (const std::string& name : names) {
    const Machine* own = hosts[name].machine;
    if (own != nullptr && (fullest == nullptr || fullness_of(*own) > fullness_of(*fullest)))
      fullest = own;
  }
  for (const std::string& name : names) {
    if (hosts[name].machine == nullptr) hosts[name].machine = fullest;
  }
}

/// A container may have any host name. If each host has a file of its own, the file's name is
/// therefore the host's, unless it only adds to the logged name, as "rccl.gpu12.4711.log" does.
void name_after_files(const JobLog& log, LoggedHosts& hosts, bool is_fleet) {
  std::map<std::string, std::set<std::string>> files;
  std::set<std::string> stems;
  for (const LoggedProcess& process : log.processes) {
    files[process.host].insert(process.file);
    stems.insert(host_stem(process.file));
  }
  const bool has_own_files =
      (hosts.size() > 1 || is_fleet) && stems.size() == hosts.size() &&
      std::ranges::all_of(files, [](const auto& host) { return host.second.size() == 1; });
  for (auto& [logged, host] : hosts) {
    const std::string stem = host_stem(files[logged].empty() ? log.name : *files[logged].begin());
    const bool is_in_stem = stem.find(logged.substr(0, logged.find('.'))) != std::string::npos;
    host.name = logged.empty() || (has_own_files && !is_in_stem) ? stem : logged;
  }
}

}  // namespace

std::vector<LoggedHost> hosts_in_log(const JobLog& log, const LoadOptions& options) {
  const bool keeps_pods_whole = options.gpus.value_or("").find(':') != std::string::npos;
  LoggedHosts hosts;
  for (const LoggedProcess& process : log.processes) {
    Assignments& settings = hosts[process.host].settings;
    if (settings.empty()) settings = process.settings;
    std::erase_if(settings, [](const Assignment& given) { return given.name.ends_with("_FILE"); });
  }
  // RCCL leaves the NICs out of the tree of a communicator that stays within one host.
  const bool needs_nics =
      log.pods.empty() && spans_hosts(log) &&
      std::ranges::any_of(log.machines, [](const auto& host) { return !host.second.nics.empty(); });
  for (const auto& [name, machine] : log.machines) {
    if (needs_nics && machine.nics.empty()) continue;
    hosts[name].machine = &machine;
    hosts[name].has_own_tree = true;
  }
  // Lines with no host prefix belong to one of the named hosts.
  if (hosts.size() > 1 && !hosts[""].has_own_tree) hosts.erase("");

  for (const LoggedPod& pod : log.pods) {
    share_fullest_tree(hosts, pod.hosts);
    const int shown = std::ranges::max(host_numbers(pod.machine)) + 1;
    if (!keeps_pods_whole && shown <= std::ssize(pod.hosts)) continue;
    hosts[pod.hosts.front()].machine = &pod.machine;
    hosts[pod.hosts.front()].has_own_tree = true;
    for (const std::string& other : std::span(pod.hosts).subspan(1)) hosts.erase(other);
  }
  share_fullest_tree(hosts, transformed(hosts, &LoggedHosts::value_type::first));
  name_after_files(log, hosts, options.compares_hosts || options.nodes || options.network_file);
  return transformed(hosts, &LoggedHosts::value_type::second);
}

bool spans_hosts(const JobLog& log) {
  return std::ranges::any_of(log.communicators, [&](const LoggedCommunicator& communicator) {
    const auto host_of = [&](const LoggedRank& rank) {
      return log.processes.at(rank.process).host;
    };
    return communicator.hosts > 1 ||
           std::ranges::count(communicator.ranks, host_of(communicator.ranks.front()), host_of) <
               std::ssize(communicator.ranks);
  });
}

Assignments logged_release(const JobLog& log) {
  constexpr std::string_view kName = "RCCL ";
  const auto banner = log.versions.lower_bound(std::string(kName));
  if (banner == log.versions.end() || !parse_rccl_release(banner->substr(kName.size()))) return {};
  return {{std::string(kRcclVersionSetting), banner->substr(kName.size()), std::string(kFromLog)}};
}

}  // namespace xtopo
