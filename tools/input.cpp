#include "input.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "capture/archive.hpp"
#include "xtopo/limits.hpp"
#include "xtopo/xml.hpp"

namespace xtopo::cli {
namespace {

namespace fs = std::filesystem;

void discover_from(Input& input, std::shared_ptr<const FileSource> files, bool use_hip) {
  if (files->entry("/sys").kind == FileEntry::Kind::missing && input.hwloc_root != "") {
    throw Error(input.name, "there is no sys/ in it, so it is not laid out like /");
  }
  input.files = std::move(files);
  input.machine =
      discover(*input.files, input.settings, use_hip ? query_hip(input.settings) : std::nullopt);
}

Input open_this_machine(const Options& options) {
  Input input;
  input.name = "this machine";
  input.settings = make_settings(local_assignments());
  input.hwloc_root = "";
  discover_from(input, std::make_shared<DirectorySource>(), !options.no_hip);
  return input;
}

Input open_path(const std::string& path, const Options& options) {
  Input input;
  input.name = path == "-" ? "standard input" : printable(path);
  Assignments assignments = environment_assignments();
  const auto use_hip = [&] { return input.settings.hip_library && !options.no_hip; };

  if (std::error_code error; path != "-" && fs::is_directory(path, error)) {
    input.settings = make_settings(assignments);
    if (fs::exists(path + "/sys/devices/system/cpu/cpu0/topology", error)) input.hwloc_root = path;
    discover_from(input, std::make_shared<DirectorySource>(path), use_hip());
    return input;
  }

  const std::string bytes = read_file(path == "-" ? "/dev/stdin" : path);
  if (std::optional<MemorySource> tree = read_archive(bytes, input.name)) {
    input.settings = make_settings(assignments);
    discover_from(input, std::make_shared<MemorySource>(std::move(*tree)), use_hip());
  } else {
    // Device lists count KFD's nodes, and a file has none.
    std::erase_if(assignments,
                  [](const Assignment& given) { return given.name.ends_with("_VISIBLE_DEVICES"); });
    input.settings = make_settings(assignments);
    input.machine = read_topology(bytes, input.name);
  }
  return input;
}

}  // namespace

Input open_input(const Options& options) {
  Input input = options.input ? open_path(*options.input, options) : open_this_machine(options);
  if (options.gpus)
    input.machine = select_gpus(std::move(input.machine), parse_devs(*options.gpus));
  return input;
}

std::optional<std::string> hwloc_view(const Input& input) {
  if (!input.hwloc_root) return {};
  if (!input.hwloc_root->empty()) {
    // NOLINTBEGIN(*-mt-unsafe): hwloc can be re-rooted in no other way, and the command has one
    // thread.
    setenv("HWLOC_FSROOT", input.hwloc_root->c_str(), 1);
    setenv("HWLOC_COMPONENTS", "linux,stop", 1);
    // NOLINTEND(*-mt-unsafe)
  }
  try {
    return hwloc_xml();
  } catch (const Error&) {
    return {};
  }
}

std::optional<GraphFile> open_graph_file(const Input& input,
                                         const std::optional<std::string>& named) {
  const std::optional<std::string>& path = named ? named : input.settings.graph_file;
  if (!path) return {};
  return read_graph_file(read_file(*path), *path);
}

std::vector<Dev> parse_devs(const std::string& list) {
  const auto refuse = [&] {
    return Error("--gpus",
                 fmt::format("\"{}\" is not a list of dev numbers such as 0,2,4-7", list));
  };
  std::vector<Dev> devs;
  std::istringstream in(list);
  for (char separator = ','; separator == ','; in >> separator) {
    int first = -1;
    if (!(in >> first) || first < 0) throw refuse();
    int last = first;
    if (!in.eof() && in.peek() == '-' && (!(in.ignore() >> last) || last < first)) throw refuse();
    if (devs.size() + (last - first) >= kMaxGpus) throw refuse();
    for (int step = 0; step <= last - first; ++step) devs.push_back(Dev{first + step});
    separator = '\0';
  }
  if (!in.eof()) throw refuse();
  return devs;
}

}  // namespace xtopo::cli
