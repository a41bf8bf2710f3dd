// Makes the job's list of hosts from the machines that were loaded, a log and a network.
#pragma once

#include "api/host_kinds.hpp"
#include "input/load_host.hpp"
#include "input/log_hosts.hpp"

namespace xtopo {

class HostList {
 public:
  /// The results go into `input`.
  HostList(const LoadOptions& options, const SideFiles& side_files, Input& input)
      : options_(options), side_files_(side_files), input_(input), kinds_(options.keeps_names) {}

  /// Throws Error if another file describes the host already.
  void add(const std::string& name, LoadedHost machine);
  /// Sets the machine of hosts that have no file.
  void add_stand_in(const std::string& name, LoadedHost machine);
  void add_failure(const std::string& host, const Error& error) {
    failures_.emplace_back(host, error);
  }
  /// Adds the hosts of the input's log, once every machine has been added. With `log_is_stand_in`,
  /// the best of them stands for hosts that have no file, unless a machine does.
  void add_logged_hosts(bool log_is_stand_in);
  /// Keeps only the hosts of --nodes, or else adds the network's hosts if there is a stand-in.
  void finish() &&;

 private:
  Host host_from(const std::string& name, LoadedHost machine);
  Host as_logged(const LoggedHost& logged, const Host& machine);
  Job job_of_trees(std::span<const LoggedHost> logged, bool applies_options);
  void find_stand_in_for(std::span<const std::string> logged);
  [[nodiscard]] Host stand_in_for(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> names_of_files() const;
  void add_network_hosts(const Network& network);
  void keep_only(const std::vector<std::string>& nodes);

  const LoadOptions& options_;
  const SideFiles& side_files_;
  Input& input_;
  HostKinds kinds_;
  std::vector<Host>& hosts_ = input_.job.hosts;
  std::optional<Host> stand_in_;
  std::map<std::string, std::string> files_;             ///< By host.
  std::vector<std::pair<std::string, Error>> failures_;  ///< Each with its host.
  /// Each survey under the settings that some logged host has.
  std::map<std::pair<std::shared_ptr<const Survey>, std::string>, Host> with_settings_;
};

}  // namespace xtopo
