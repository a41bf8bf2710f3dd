#include "api/load.hpp"

#include <algorithm>
#include <filesystem>

#include "base/files.hpp"
#include "base/finding_ids.hpp"
#include "base/text.hpp"
#include "discover/directory_source.hpp"
#include "topo/device_name.hpp"
#include "topo/overlay.hpp"
#include "topo/settings_sources.hpp"
#include "topo/tree.hpp"
#include "xml/topology_file.hpp"

namespace xtopo {
namespace {

bool is_device_list(const Assignment& given) { return given.name.ends_with("_VISIBLE_DEVICES"); }

/// The settings of the host's first process, less those that name its files.
Assignments logged_settings(const JobLog& log, const std::string& host) {
  const auto first = std::ranges::find_if(log.processes, [&](const LoggedProcess& process) {
    return process.host == host && !process.settings.empty();
  });
  Assignments settings = first == log.processes.end() ? Assignments{} : first->settings;
  std::erase_if(settings, [](const Assignment& given) { return given.name.ends_with("_FILE"); });
  return settings;
}

/// A topology file lists the NICs that were chosen when it was written.
void note_unused_filters(Settings& settings) {
  std::vector<std::string> given;
  for (const char* name : {"NCCL_NET", "NCCL_IB_DISABLE", "NCCL_IB_HCA", "NCCL_SOCKET_IFNAME"}) {
    if (std::ranges::count(settings.in_effect, name, &Assignment::name) > 0)
      given.emplace_back(name);
  }
  if (given.empty()) return;
  settings.findings.push_back(
      {"setting-unused", Severity::note, join(given),
       "a setting that chooses NICs has no effect on a topology file, which already lists them",
       "give a capture as the input to see its effect"});
}

[[noreturn]] void refuse_log(const JobLog& log) {
  throw Error(log.name,
              cat(log.has_broken_tree ? "this log's tree of devices is cut short or garbled"
                                      : "this log has no GRAPH lines",
                  ", so it shows no machine. Run the job with NCCL_DEBUG=INFO "
                  "NCCL_DEBUG_SUBSYS=INIT,ENV,GRAPH, or with NCCL_TOPO_DUMP_FILE=topo.xml. "
                  "`xtopo check` can read it as it is"));
}

class Loader {
 public:
  explicit Loader(const LoadOptions& options) : options_(options) {}

  Input load() && {
    std::error_code error;
    input_.importer = options_.importer;
    if (options_.files) {
      input_.name = "the given files";
      discover_from(options_.files, environment_assignments(*input_.files_read));
    } else if (!options_.input && !options_.logs.empty()) {
      load_log(only_logs());
    } else if (!options_.input) {
      load_this_machine();
    } else if (const std::string& path = *options_.input;
               path != "-" && std::filesystem::is_directory(path, error)) {
      load_directory(path);
    } else {
      load_file(path);
    }
    if (!input_.log && !options_.logs.empty()) input_.log = only_logs();
    if (options_.gpus) {
      const std::vector<GpuIndex> gpus = parse_gpu_list(input_.system, *options_.gpus, "--gpus");
      input_.system = select_gpus(std::move(input_.system), gpus);
    }
    return std::move(input_);
  }

 private:
  void load_this_machine() {
    input_.name = "this machine";
    input_.hwloc_root = "";
    discover_from(std::make_shared<DirectorySource>("", *input_.files_read),
                  local_assignments(*input_.files_read));
  }

  void load_directory(const std::string& path) {
    input_.name = printable(path);
    const auto directory = std::make_shared<DirectorySource>(path, *input_.files_read);
    if (directory->entry("/xtopo").kind == FileEntry::Kind::directory &&
        directory->entry("/xtopo/capture.json").kind == FileEntry::Kind::file) {
      if (options_.importer == nullptr) refuse_archive();
      replay(options_.importer->replay_directory(*directory, input_.name));
      return;
    }
    if (options_.importer != nullptr && directory->entry("/sys").kind == FileEntry::Kind::missing) {
      load_file(path);
      return;
    }
    if (directory->entry("/sys/devices/system/cpu/cpu0/topology").kind != FileEntry::Kind::missing)
      input_.hwloc_root = path;
    discover_from(directory, environment_assignments(*input_.files_read));
  }

  void load_file(const std::string& path) {
    input_.name = input_name(path);
    if (options_.importer == nullptr) {
      std::string bytes = read_file(input_path(path));
      if (bytes.starts_with("\x1f\x8b")) refuse_archive();
      load_xml(path, {input_.name, std::move(bytes)});
      return;
    }
    Imported found = options_.importer->open(path, options_.logs, *input_.files_read);
    if (found.tree) {
      replay(std::move(*found.tree));
    } else if (found.xml) {
      load_xml(path, std::move(*found.xml));
    } else {
      load_log(std::move(found.log.value()));
      return;
    }
    input_.log = std::move(found.log);
  }

  [[nodiscard]] JobLog only_logs() const {
    return options_.importer->open({}, options_.logs, *input_.files_read).log.value();
  }

  void load_log(JobLog log) {
    input_.name = log.name;
    const auto fullest = std::ranges::max_element(log.machines, {}, [](const auto& host) {
      return std::pair(host.second.gpus.size(), host.second.nics.size());
    });
    const bool has_machine = fullest != log.machines.end();
    if (!has_machine && options_.needs_machine) refuse_log(log);
    Assignments assignments = environment_assignments(*input_.files_read);
    std::erase_if(assignments, is_device_list);
    if (has_machine) {
      input_.system = fullest->second;
      std::ranges::copy(logged_settings(log, fullest->first), std::back_inserter(assignments));
    }
    use_settings(assignments);
    input_.source = has_machine ? Input::Source::log : Input::Source::log_without_machine;
    input_.log = std::move(log);
  }

  void load_xml(const std::string& path, NamedText file) {
    // Device lists count KFD's nodes, and a file has none.
    Assignments assignments = environment_assignments(*input_.files_read);
    std::erase_if(assignments, is_device_list);
    use_settings(assignments);
    input_.system = read_topology(file.text, file.name);
    if (options_.nics) {
      input_.system = with_nics(std::move(input_.system), *options_.nics);
    } else {
      note_unused_filters(input_.settings);
    }
    input_.files_read->add(path, file_kind_of(input_.system));
    input_.text = std::move(file.text);
  }

  [[noreturn]] void refuse_archive() const {
    throw Error(input_.name,
                "only the command reads archives and captures; give the library the file that "
                "`xtopo dump -i` makes of it");
  }

  /// The environment overrides what a capture recorded.
  void replay(Replay capture) {
    Assignments assignments = environment_assignments(*input_.files_read);
    input_.recording = std::move(capture.recording);
    if (std::ranges::any_of(assignments, is_device_list)) input_.recording.hip.reset();
    std::ranges::copy(input_.recording.settings, std::back_inserter(assignments));
    discover_from(std::move(capture.files), assignments);
  }

  void use_settings(const Assignments& found) {
    Assignments all = options_.settings;
    all.insert(all.end(), found.begin(), found.end());
    input_.settings = make_settings(all);
  }

  void discover_from(std::shared_ptr<const FileSource> files, const Assignments& assignments) {
    if (options_.input && files->entry("/sys").kind == FileEntry::Kind::missing)
      throw Error(input_.name, "there is no sys/ in it, so it is not laid out like /");
    use_settings(assignments);
    std::optional<HipReport>& hip = input_.recording.hip;
    const bool is_this_machine = !options_.input && !options_.files;
    if (options_.no_hip) {
      hip.reset();
    } else if (is_this_machine || input_.settings.hip_library) {
      hip = (options_.hip_in_child ? query_hip_in_child : query_hip)(input_.settings);
    }
    input_.files = std::move(files);
    input_.system = discover(*input_.files, input_.settings, hip, options_.nics);
  }

  const LoadOptions& options_;
  Input input_;
};

/// The file that is `named`, or else the one that `setting` names, or else the one in the capture.
/// RCCL reads a setting's file as it is, so only a named one is unpacked.
/// The caller adds it to the files read, once it knows its kind.
std::optional<NamedText> read_side_file(const Input& input, const std::optional<std::string>& named,
                                        std::string_view setting, std::string_view root,
                                        const std::optional<std::string>& captured) {
  if (named && input.importer != nullptr)
    return input.importer->open_xml(*named, root, *input.files_read);
  if (named) return NamedText{*named, read_file(input_path(*named))};
  const auto given = std::ranges::find(input.settings.in_effect, setting, &Assignment::name);
  if (given != input.settings.in_effect.end()) {
    try {
      return NamedText{given->value, read_file(given->value)};
    } catch (const Error& error) {
      throw Error(cite(input.settings, setting), error.what());
    }
  }
  if (captured) return NamedText{cat("the captured ", setting), *captured};
  return {};
}

std::optional<NamedText> override_text(const Input& input, const LoadOptions& options) {
  if (options.no_topo_file) return {};
  return read_side_file(input, options.topo_file, "NCCL_TOPO_FILE", "system",
                        input.recording.topo_file);
}

/// A file has the ranks and the host of the job that dumped it, not of the job that reads it.
void adapt_to_this_job(Machine& machine, const Settings& settings) {
  require_one_host(machine);
  for (Gpu& gpu : machine.gpus) {
    if (gpu.hip_index) gpu.rank = Rank{*gpu.hip_index};
  }
  const HostId host = settings.hostid        ? hash_text(*settings.hostid)
                      : machine.cpus.empty() ? 0
                                             : host_of(machine.cpus.front());
  for (Cpu& cpu : machine.cpus) cpu.host_hash = host;
}

}  // namespace

Input load_system(const LoadOptions& options) { return Loader(options).load(); }

Input load(const LoadOptions& options) {
  Input input = load_system(options);
  if (std::optional<NamedText> file = override_text(input, options)) {
    Machine machine = read_topology(file->text, file->name);
    input.files_read->add(options.topo_file.value_or(file->name), file_kind_of(machine));
    input.machine = overlay(input.system, machine);
    input.override_file = {std::move(file->text), std::move(machine)};
  } else {
    input.machine = input.system;
  }
  // An override may say where a port is, but cannot give it what its plugin lacks.
  for (Nic& nic : input.machine.nics) {
    if (options.nics && options.nics->at(number(nic.dev.value())).nic.gdr != true) nic.gdr = false;
  }
  return input;
}

Input load_local_host(const SurveyOptions& options) {
  Input input = load({options});
  if (input.text) adapt_to_this_job(input.machine, input.settings);
  return input;
}

Survey survey(const SurveyOptions& options) {
  Input input = load_local_host(options);
  return {std::move(input.settings), std::move(input.machine)};
}

Settings settings_of_logged_host(const Input& input, const std::string& host) {
  Assignments assignments = environment_assignments(*input.files_read);
  std::erase_if(assignments, is_device_list);
  std::ranges::copy(logged_settings(input.log.value(), host), std::back_inserter(assignments));
  return make_settings(assignments);
}

std::optional<NamedText> read_override(const Input& input, const LoadOptions& options) {
  std::optional<NamedText> file = override_text(input, options);
  if (file) input.files_read->add(options.topo_file.value_or(file->name), FileKind::topology);
  return file;
}

std::optional<NamedText> read_graph_text(const Input& input,
                                         const std::optional<std::string>& named) {
  std::optional<NamedText> file =
      read_side_file(input, named, "NCCL_GRAPH_FILE", "graphs", input.recording.graph_file);
  if (file) input.files_read->add(named.value_or(file->name), FileKind::graph);
  return file;
}

std::optional<GraphFile> load_graph_file(const Input& input,
                                         const std::optional<std::string>& named) {
  const std::optional<NamedText> file = read_graph_text(input, named);
  return file ? std::optional(read_graph_file(file->text, file->name)) : std::nullopt;
}

std::optional<std::string> hwloc_xml_of(const Input& input) {
  if (input.hwloc_root) return hwloc_xml(*input.hwloc_root);
  return input.recording.hwloc_xml || !input.files ? input.recording.hwloc_xml
                                                   : hwloc_xml(*input.files);
}

CpuLayout cpu_layout_of(const Input& input, Findings& findings) {
  const std::optional<std::string> xml = hwloc_xml_of(input);
  const std::optional<CpuLayout> layout = xml ? cpu_layout(*xml) : CpuLayout{};
  if (!layout)
    findings.push_back({"unusable-file", Severity::note, input.name,
                        "hwloc cannot load its CPU data, so cores are unknown",
                        "make the capture again"});
  return layout.value_or(CpuLayout{});
}

FileKind file_kind_of(const Machine& machine) {
  return machine.gpus.empty() && !machine.discovered ? FileKind::skeleton : FileKind::topology;
}

}  // namespace xtopo
