// `xtopo export ...`
#include "commands.hpp"
#include "cores.hpp"
#include "export/labels.hpp"
#include "export/skeleton.hpp"
#include "export/slurm.hpp"
#include "json.hpp"
#include "xtopo/xml.hpp"

namespace xtopo::cli {

namespace {

/// A scheduler is told of the node as it is, whatever this process's HIP would show.
Input node_as_it_is(Options options) {
  if (options.topo_file)
    throw Error("--topo-file", "this export describes the machine itself, not an override");
  options.no_hip = true;
  Input input = load_system(options);
  if (input.system.hidden_gpus > 0)
    throw Error(input.name,
                "a device cgroup hides some GPUs; run this where all of them are permitted");
  if (options.gpus) input.system = visible(std::move(input.system));
  print_diagnostics(input.system.findings);
  return input;
}

}  // namespace

int export_slurm(const Options& options) {
  refuse_json(options, "gres.conf has a format of its own");
  const Input input = node_as_it_is(options);
  write_result(options, gres_conf(input.system, cpu_layout_of(input)));
  return kFine;
}

int export_labels(const Options& options) {
  const Labels labels = node_labels(node_as_it_is(options).system);
  std::string lines;
  for (const auto& [name, value] : labels)
    lines.append(name).append("=").append(value).append("\n");
  write_result(options, options.json ? Json(labels).dump(2) + '\n' : lines);
  return kFine;
}

int export_skeleton(const Options& options, const std::optional<std::string>& map_file) {
  refuse_json(options, "a skeleton is XML");
  const Input input = open_input(options);
  const Machine skeleton =
      skeleton_of(options.gpus ? visible(input.machine) : input.machine,
                  map_file ? read_address_map(read_file(*map_file), *map_file) : AddressMap{});
  print_diagnostics(input);
  print_diagnostics(skeleton.findings);
  write_result(options, write_topology(skeleton));
  return kFine;
}

}  // namespace xtopo::cli
