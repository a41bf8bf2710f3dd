#include "input/host_list.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "job/kinds.hpp"
#include "netfile/network_file.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {
namespace {

/// The position of each of `names` in `among`, matched by the same rules as in a network file.
std::vector<std::optional<std::size_t>> match_names(std::span<const std::string> names,
                                                    std::span<const std::string> among) {
  Network list;
  for (const std::string& name : among) list.hosts.push_back({name});
  std::vector<std::optional<std::size_t>> positions;
  for (const std::optional<NetworkHostIndex> host : find_hosts(list, names))
    positions.push_back(host ? std::optional(static_cast<std::size_t>(*host)) : std::nullopt);
  return positions;
}

Findings warnings_about(const Job& job) {
  Findings findings = judge(job, {.always_rate = false}).findings;
  std::erase_if(findings,
                [](const Finding& finding) { return finding.severity == Severity::note; });
  return findings;
}

}  // namespace

Host HostList::host_from(const std::string& name, LoadedHost machine) {
  const auto loaded = std::make_shared<LoadedHost>(std::move(machine));
  Host host = kinds_.add(name, loaded);
  if (host.survey == loaded) {
    input_.loaded.push_back(loaded);
    add_setting_files(*loaded, *options_.files_read);
  }
  return host;
}

void HostList::add(const std::string& name, LoadedHost machine) {
  if (const auto [other, is_new] = files_.try_emplace(name, machine.name); !is_new)
    throw Error(machine.name,
                cat("its host, ", quote(name), ", is already described by ", other->second));
  hosts_.push_back(host_from(name, std::move(machine)));
}

void HostList::add_stand_in(const std::string& name, LoadedHost machine) {
  stand_in_ = host_from(name, std::move(machine));
}

/// The host with its own logged settings, on `machine`. The environment and the options win.
Host HostList::as_logged(const LoggedHost& logged, const Host& machine) {
  std::string key;
  for (const Assignment& given : logged.settings) key += cat(given.name, '=', given.value, '\n');
  const auto [known, is_new] = with_settings_.try_emplace({machine.survey, key}, machine);
  if (is_new && !key.empty()) {
    LoadedHost copy = loaded_host(input_, *machine.survey);
    Assignments all = copy.settings.given;
    std::ranges::copy(logged.settings, std::back_inserter(all));
    copy.settings = make_settings(all);
    known->second = host_from("", std::move(copy));
  }
  Host host = machine;
  host.name = logged.name;
  host.survey = known->second.survey;
  if (known->second.pod == 0) host.pod = 0;  // A setting may keep the host out of its pod.
  return host;
}

/// The job as the log alone shows it.
Job HostList::job_of_trees(std::span<const LoggedHost> logged, bool applies_options) {
  const Settings settings = settings_from(options_, assignments_for_file());
  std::map<const Machine*, Host> trees;
  Job job;
  for (const LoggedHost& host : logged) {
    if (host.machine == nullptr) continue;
    Host& tree = trees[host.machine];
    if (!tree.survey) {
      LoadedHost loaded{{settings, *host.machine, input_.log.value().name}};
      loaded.from_log = true;
      if (applies_options) apply_options(loaded, options_, side_files_);
      tree = host_from("", std::move(loaded));
    }
    Host& added = job.hosts.emplace_back(as_logged(host, tree));
    added.is_assumed = !host.has_own_tree;
    if (added.is_assumed) added.file.reset();
  }
  return job;
}

/// A lone file that is not named like a host, such as topo.xml, describes all the logged hosts.
void HostList::find_stand_in_for(std::span<const std::string> logged) {
  const auto pattern_of = [](const std::string& name) {
    return name_pattern(lower(name.substr(0, name.find('.'))));
  };
  if (stand_in_ || hosts_.size() != 1 ||
      std::ranges::count(logged, pattern_of(hosts_.front().name), pattern_of) > 0)
    return;
  stand_in_ = std::exchange(hosts_, {}).front();
  files_.clear();
}

void HostList::add_logged_hosts(bool log_is_stand_in) {
  const std::vector<LoggedHost> logged = hosts_in_log(input_.log.value(), options_);
  const std::vector<std::string> names = transformed(logged, &LoggedHost::name);
  if (!names.empty()) find_stand_in_for(names);
  const std::vector<std::optional<std::size_t>> files = match_names(names, host_names(input_.job));
  const auto has_file = [](std::optional<std::size_t> file) { return file.has_value(); };
  if (stand_in_) {
    input_.beside_log = stand_in_->survey;
  } else if (const auto first = std::ranges::find_if(files, has_file); first != files.end()) {
    input_.beside_log = hosts_[first->value()].survey;
  }

  // A dump or a capture shows more than a tree does, so it replaces the tree, unless the tree shows
  // a fault that it does not.
  const Job trees = job_of_trees(logged, !input_.beside_log);
  const Findings in_trees =
      input_.beside_log && !trees.hosts.empty() ? warnings_about(trees) : Findings{};
  std::map<const Survey*, Findings> in_files;
  bool uses_stand_in = false;
  for (std::size_t i = 0; i < logged.size(); ++i) {
    // A host that has neither a file nor a tree is taken to be like one that has a file.
    const Host* machine = files[i] ? &hosts_[*files[i]] : stand_in_ ? &*stand_in_ : nullptr;
    if (machine == nullptr && trees.hosts.empty() && !hosts_.empty()) machine = &hosts_.front();
    if (machine == nullptr && trees.hosts.empty()) return;
    Host host = machine != nullptr ? as_logged(logged[i], *machine) : trees.hosts[i];
    const auto is_only_in_tree = [&](const Finding& finding) {
      if (!std::ranges::binary_search(finding.hosts, printable(names[i]))) return false;
      const auto [known, is_new] = in_files.try_emplace(host.survey.get());
      if (is_new) known->second = warnings_about({{host}});
      return std::ranges::count(known->second, finding.id, &Finding::id) == 0;
    };
    if (machine != nullptr && std::ranges::any_of(in_trees, is_only_in_tree)) {
      host = trees.hosts[i];
    } else if (machine != nullptr && !files[i]) {
      uses_stand_in = host.is_assumed = true;
      host.file.reset();
    }
    (files[i] ? hosts_[*files[i]] : hosts_.emplace_back()) = std::move(host);
  }
  input_.usual_size = spans_hosts(*input_.log) || !files_.empty() ? input_.job.size() : 1;
  if (stand_in_ && !uses_stand_in && !options_.nodes && !input_.job.network)
    hosts_.push_back(*stand_in_);
  if (!stand_in_ && log_is_stand_in && !hosts_.empty()) stand_in_ = reference_of(input_.job);
}

void HostList::finish() && {
  const std::shared_ptr<const Network>& network = input_.job.network;
  if (stand_in_) input_.stand_in = stand_in_->survey->name;
  if (stand_in_ && stand_in_->survey->machine.gpus.empty() && (options_.nodes || network))
    throw Error(stand_in_->survey->name,
                "it has no GPU; name the hosts' files, or give their machine with -i");
  if (options_.nodes) {
    keep_only(expand_hostlist(*options_.nodes, "--nodes"));
  } else {
    if (network) add_network_hosts(*network);
    for (const auto& [host, error] : failures_) input_.errors.push_back(error);
  }
}

Host HostList::stand_in_for(const std::string& name) const {
  Host host = stand_in_.value();
  host.name = name;
  host.file.reset();
  return host;
}

/// The hosts whose files were read, followed by the hosts whose files could not be read.
std::vector<std::string> HostList::names_of_files() const {
  std::vector<std::string> names = host_names(input_.job);
  for (const auto& [host, error] : failures_) names.push_back(host);
  return names;
}

void HostList::add_network_hosts(const Network& network) {
  const std::vector<std::string> names = host_names(network);
  std::vector<bool> has_file(names.size());
  for (const std::optional<std::size_t> position : match_names(names_of_files(), names)) {
    if (position) has_file[*position] = true;
  }
  // A log of other hosts then only shows how a job runs on the stand-in.
  if (stand_in_ && files_.empty() && std::ranges::count(has_file, true) == 0) hosts_.clear();
  std::vector<std::string> others;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!has_file[i]) others.push_back(names[i]);
  }
  if (stand_in_) keep_gpu_hosts(network, stand_in_->survey->machine, others, input_.findings);
  for (const std::string& name : others) {
    if (stand_in_) {
      hosts_.push_back(stand_in_for(name));
    } else {
      input_.unexamined.push_back(printable(name));
    }
  }
}

void HostList::keep_only(const std::vector<std::string>& nodes) {
  constexpr std::size_t kNamed = 5;
  if (nodes.empty()) throw Error("--nodes", "it names no host");
  const std::vector<std::optional<std::size_t>> positions = match_names(nodes, names_of_files());
  std::vector<Host> kept;
  std::vector<std::string> without_file;
  std::vector<bool> is_needed(failures_.size());
  std::set<std::string_view> seen;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!seen.insert(nodes[i]).second) continue;
    if (positions[i] >= hosts_.size()) {
      is_needed[*positions[i] - hosts_.size()] = true;
    } else if (positions[i]) {
      kept.emplace_back(hosts_[*positions[i]]).name = nodes[i];
    } else if (stand_in_) {
      kept.push_back(stand_in_for(nodes[i]));
    } else {
      without_file.push_back(printable(nodes[i]));
    }
  }
  hosts_ = std::move(kept);
  // A host with no file may be in a log that could not be read, so then every failure counts.
  for (std::size_t i = 0; i < failures_.size(); ++i) {
    if (is_needed[i] || !without_file.empty() || hosts_.empty())
      input_.errors.push_back(failures_[i].second);
  }
  if (!without_file.empty())
    input_.errors.push_back(
        {"--nodes", cat("there is no file for ", join_some(without_file, kNamed),
                        "; -i gives the machine of such hosts")});
}

}  // namespace xtopo
