#include "input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <filesystem>
#include <sstream>

#include "capture/archive.hpp"
#include "output.hpp"
#include "xtopo/limits.hpp"
#include "xtopo/xml.hpp"

namespace xtopo::cli {
namespace {

namespace fs = std::filesystem;

bool is_device_list(const Assignment& given) { return given.name.ends_with("_VISIBLE_DEVICES"); }

/// Reads "0,2,4-7".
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

void discover_from(Input& input, std::shared_ptr<const FileSource> files, const Options& options) {
  if (options.input && files->entry("/sys").kind == FileEntry::Kind::missing) {
    throw Error(input.name, "there is no sys/ in it, so it is not laid out like /");
  }
  if (options.no_hip) {
    input.context.hip.reset();
  } else if (!options.input || input.settings.hip_library) {
    input.context.hip = query_hip(input.settings);
  }
  input.files = std::move(files);
  input.system = discover(*input.files, input.settings, input.context.hip);
}

/// The environment overrides what a capture recorded.
void use_context(Input& input, Context context) {
  Assignments assignments = environment_assignments();
  if (std::ranges::any_of(assignments, is_device_list)) context.hip.reset();
  assignments.insert(assignments.end(), context.settings.begin(), context.settings.end());
  input.settings = make_settings(assignments);
  input.context = std::move(context);
}

void open_tree(Input& input, MemorySource tree, const Options& options) {
  Capture capture = unpack(std::move(tree), input.name);
  use_context(input, std::move(capture.context));
  discover_from(input, std::make_shared<MemorySource>(std::move(capture.files)), options);
}

void open_directory(Input& input, const std::string& path, const Options& options) {
  const auto directory = std::make_shared<DirectorySource>(path);
  if (std::optional<MemorySource> tree = read_unpacked_capture(*directory, input.name)) {
    open_tree(input, std::move(*tree), options);
    return;
  }
  use_context(input, {});
  if (std::error_code error; fs::exists(path + "/sys/devices/system/cpu/cpu0/topology", error))
    input.hwloc_root = path;
  discover_from(input, directory, options);
}

void open_path(Input& input, const std::string& path, const Options& options) {
  input.name = path == "-" ? "standard input" : printable(path);
  if (std::error_code error; path != "-" && fs::is_directory(path, error)) {
    open_directory(input, path, options);
    return;
  }
  std::string bytes = read_file(path == "-" ? "/dev/stdin" : path);
  if (std::optional<MemorySource> tree = read_archive(bytes, input.name)) {
    open_tree(input, std::move(*tree), options);
    return;
  }
  // Device lists count KFD's nodes, and a file has none.
  Assignments assignments = environment_assignments();
  std::erase_if(assignments, is_device_list);
  input.settings = make_settings(assignments);
  input.system = read_topology(bytes, input.name);
  input.text = std::move(bytes);
}

/// The text and name of a file that an option, a setting or else the capture gives.
std::optional<std::pair<std::string, std::string>> side_file(
    const Input& input, const std::optional<std::string>& named,
    const std::optional<std::string>& set, const std::optional<std::string>& captured,
    std::string_view setting) {
  if (named) return std::pair(read_file(*named == "-" ? "/dev/stdin" : *named), *named);
  if (set) return std::pair(read_named_file(input.settings, setting).value_or(""), *set);
  if (captured) return std::pair(*captured, fmt::format("the captured {}", setting));
  return {};
}

}  // namespace

Input load_system(const Options& options) {
  Input input;
  if (options.input) {
    open_path(input, *options.input, options);
  } else {
    input.name = "this machine";
    input.settings = make_settings(local_assignments());
    input.hwloc_root = "";
    discover_from(input, std::make_shared<DirectorySource>(), options);
  }
  if (options.gpus) input.system = select_gpus(std::move(input.system), parse_devs(*options.gpus));

  return input;
}

std::optional<std::pair<std::string, std::string>> override_text(const Input& input,
                                                                 const Options& options) {
  if (options.no_topo_file) return {};
  return side_file(input, options.topo_file, input.settings.topo_file, input.context.topo_file,
                   "NCCL_TOPO_FILE");
}

Input load_input(const Options& options) {
  Input input = load_system(options);
  if (auto file = override_text(input, options)) {
    Machine machine = read_topology(file->first, file->second);
    input.machine = overlay(input.system, machine);
    input.override_file = {std::move(file->first), std::move(machine)};
  } else {
    input.machine = input.system;
  }
  return input;
}

Input open_input(const Options& options) {
  Input input = load_input(options);
  if (const std::optional<std::string>& path = input.settings.topo_dump_file) {
    print_diagnostics(write_dump(*path, write_topology(visible(input.machine)),
                                 {options.input, options.topo_file, input.settings.topo_file}));
  }
  return input;
}

std::optional<GraphFile> open_graph_file(const Input& input,
                                         const std::optional<std::string>& named) {
  const auto file = side_file(input, named, input.settings.graph_file, input.context.graph_file,
                              "NCCL_GRAPH_FILE");
  return file ? std::optional(read_graph_file(file->first, file->second)) : std::nullopt;
}

}  // namespace xtopo::cli
