#include "xtopo/survey.hpp"

#include <filesystem>

#include "topo/text.hpp"
#include "topo/tree.hpp"
#include "xtopo/discover.hpp"
#include "xtopo/xml.hpp"

namespace xtopo {
namespace {

/// A file that stands in for a host, with its GPUs ranked as HIP would number them.
Machine read_host(const std::string& path, const Settings& settings,
                  const std::optional<PluginNics>& nics) {
  const std::string text = read_file(path);
  if (text.starts_with("\x1f\x8b"))
    throw Error(path,
                "only the command reads archives; give the library the file that `xtopo dump -i` "
                "makes of it");
  Machine machine = read_topology(text, path);
  require_one_host(machine);
  for (Gpu& gpu : machine.gpus) {
    if (gpu.hip_index) gpu.rank = Rank{*gpu.hip_index};
  }
  const HostId host = settings.hostid        ? hash_text(*settings.hostid)
                      : machine.cpus.empty() ? 0
                                             : host_of(machine.cpus.front());
  for (Cpu& cpu : machine.cpus) cpu.host_hash = host;
  return nics ? with_nics(std::move(machine), *nics) : std::move(machine);
}

}  // namespace

Survey survey(const SurveyOptions& options) {
  const bool live = !options.input && !options.files;
  Assignments assignments = live ? local_assignments() : environment_assignments();
  assignments.insert(assignments.begin(), options.settings.begin(), options.settings.end());
  Survey seen{make_settings(assignments), {}};
  const Settings& settings = seen.settings;

  if (std::error_code error;
      options.input && !std::filesystem::is_directory(*options.input, error)) {
    seen.machine = read_host(*options.input, settings, options.nics);
  } else {
    const DirectorySource directory(options.input.value_or(""));
    if (options.input && directory.entry("/xtopo/capture.json").kind == FileEntry::Kind::file)
      throw Error(*options.input,
                  "only the command replays captures; give the library the file that `xtopo dump "
                  "-i` makes of it");
    const bool with_hip = !options.no_hip && (live || settings.hip_library);
    seen.machine = discover(options.files ? *options.files : directory, settings,
                            with_hip ? query_hip(settings) : std::nullopt, options.nics);
  }
  if (const std::optional<std::string> text = read_named_file(settings, "NCCL_TOPO_FILE"))
    seen.machine = overlay(seen.machine, read_topology(*text, settings.topo_file.value_or("")));
  // An override may say where a port is, but cannot give it what its plugin lacks.
  for (Nic& nic : seen.machine.nics) {
    if (options.nics && options.nics->at(number(nic.dev.value())).nic.gdr != true) nic.gdr = false;
  }
  return seen;
}

}  // namespace xtopo
