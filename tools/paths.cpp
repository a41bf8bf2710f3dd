// `xtopo paths`: every path as a matrix, or one path in full.
#include <fmt/format.h>

#include "commands.hpp"
#include "json.hpp"
#include "matrix.hpp"
#include "one_path.hpp"

namespace xtopo::cli {
namespace {

Json cell(const Path& path) { return {{"class", path.path_class}, {"gb_per_s", path.bandwidth}}; }

/// Written a row at a time, since a tree of all the cells would be ten times the size of its text.
std::string matrices_json(const Paths& paths) {
  const Machine& machine = paths.machine();
  std::string text = "{";
  const auto add_numbers = [&](std::string_view key, const auto& items, auto member) {
    Json numbers = Json::array();
    for (const auto& item : items) numbers.push_back(item.*member);
    text += fmt::format("\n  \"{}\": {},", key, numbers.dump());
  };
  const auto add_matrix = [&](std::string_view key, std::size_t columns, auto path_to) {
    text += fmt::format("\n  \"{}\": [", key);
    for (std::size_t gpu = 0; gpu < machine.gpus.size(); ++gpu) {
      Json row = Json::array();
      for (std::size_t to = 0; to < columns; ++to) row.push_back(cell((paths.*path_to)(gpu, to)));
      text += fmt::format("{}\n    {}", gpu == 0 ? "" : ",", row.dump());
    }
    text += "\n  ],";
  };
  add_numbers("gpus", machine.gpus, &Gpu::dev);
  add_numbers("nics", machine.nics, &Nic::dev);
  add_numbers("cpus", machine.cpus, &Cpu::numa);
  add_matrix("gpu_gpu", machine.gpus.size(), &Paths::gpu_to_gpu);
  add_matrix("gpu_nic", machine.nics.size(), &Paths::gpu_to_nic);
  add_matrix("gpu_cpu", machine.cpus.size(), &Paths::gpu_to_cpu);
  text.pop_back();
  text += "\n}\n";
  return text;
}

std::string matrices_text(const Paths& paths, const Style& style) {
  if (paths.machine().gpus.empty()) return "No GPU is visible, so there are no paths.\n";
  std::string text = "Class and GB/s of each path, per direction, in the model\n\n";
  text += gpu_matrix(paths, Cells::bandwidth, style);
  if (!paths.machine().nics.empty()) text += '\n' + nic_matrix(paths, style);
  return text + '\n' + cpu_matrix(paths, style);
}

Json one_path_json(const Paths& paths, const OnePath& one) {
  Json json = cell(one.path);
  json["from"] = one.from;
  json["to"] = one.to;
  json["links"] = Json::array();
  for (const LinkId link : one.path.links) json["links"].push_back(link_json(paths, link));
  for (const OnePath::Ruling& ruling : one.rulings) {
    json[ruling.key] = {{"allowed", ruling.decision.allowed}, {"reason", ruling.decision.reason}};
  }
  return json;
}

}  // namespace

int paths(const Options& options, const std::vector<std::string>& ends, int hosts) {
  const Input input = open_input(options);
  const Paths paths(input.machine, input.settings, {hosts});
  print_diagnostics(input);
  print_diagnostics(paths.graph().findings);

  const Style style = Style::for_results(options);
  const std::optional<OnePath> one =
      ends.empty() ? std::nullopt : std::optional(find_one_path(paths, ends.at(0), ends.at(1)));
  if (options.json) {
    write_result(options, one ? one_path_json(paths, *one).dump(2) + '\n' : matrices_json(paths));
  } else {
    write_result(options, (one ? one_path_text(paths, *one, style) : matrices_text(paths, style)) +
                              settings_text(input.settings));
  }
  return kFine;
}

}  // namespace xtopo::cli
